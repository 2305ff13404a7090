"""One epoch's batches, with our own examples varied so that they look more like real prompts."""

import random
import re
from collections.abc import Iterator

from ai_psychosis.detect.model.windows import WINDOW_WORDS

from .data import Example, Targets

BATCH_WINDOWS = 32
# How often an example of ours is varied in each way.
PAIRED, BESIDE_CODING, UNPUNCTUATED = 0.5, 0.15, 0.15


def epoch(
    examples: list[Example], fillers: list[str], chance: random.Random
) -> list[list[Example]]:
    """`fillers` are short real coding prompts."""
    drawn = [example for example in examples if chance.random() < example.share]
    chance.shuffle(drawn)
    drawn = [_varied(example, fillers, chance) for example in _paired(drawn, chance)]
    # Like lengths go together, so that little of a batch is padding.
    drawn.sort(key=lambda example: max(map(len, example.windows)) * chance.uniform(0.9, 1.1))
    batches = list(_batched(drawn))
    chance.shuffle(batches)
    return batches


def _can_vary(example: Example) -> bool:
    return example.is_own_prompt and len(example.windows) == 1


def _joined(first: str, second: str) -> str | None:
    """None if they would not fit one window."""
    text = f"{first} {second}" if first.endswith((".", "!", "?")) else f"{first}. {second}"
    return text if len(text.split()) <= WINDOW_WORDS else None


def _paired(examples: list[Example], chance: random.Random) -> Iterator[Example]:
    """A real window is full, and says several things. Most of our examples say one."""
    waiting: Example | None = None
    for example in examples:
        if not _can_vary(example) or chance.random() >= PAIRED:
            yield example
        elif waiting and (text := _joined(waiting.windows[0], example.windows[0])):
            yield Example([text], _of_both(waiting.targets, example.targets), is_own_prompt=True)
            waiting = None
        else:
            yield from filter(None, [waiting])
            waiting = example
    yield from filter(None, [waiting])


def _of_both(first: Targets, second: Targets) -> Targets:
    """A pair has what either half has, and lacks only what both are known to lack."""
    lacking = {name: max(first[name], second[name]) for name in first if name in second}
    return lacking | {name: each for name, each in (*first.items(), *second.items()) if each[0]}


def _varied(example: Example, fillers: list[str], chance: random.Random) -> Example:
    """As programmers type: beside a request, or with no punctuation."""
    if not _can_vary(example):
        return example
    text = example.windows[0]
    if chance.random() < BESIDE_CODING:
        text = _joined(*chance.sample([text, chance.choice(fillers)], 2)) or text
    if chance.random() < UNPUNCTUATED:
        text = re.sub("[.,']", "", text)
    return Example([text], example.targets)


def _batched(examples: list[Example]) -> Iterator[list[Example]]:
    batch: list[Example] = []
    for example in examples:
        batch.append(example)
        if sum(len(each.windows) for each in batch) >= BATCH_WINDOWS:
            yield batch
            batch = []
    if batch:
        yield batch
