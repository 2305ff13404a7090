"""One epoch's batches, with our own examples varied so that they look more like real prompts."""

import random
import re
from collections.abc import Callable, Iterator

from ai_psychosis.detect.model.windows import WINDOW_WORDS, words_of

from .data import Example, Targets

BATCH_WINDOWS = 32
# How often an example of ours is varied in each way.
PAIRED, BESIDE_CODING, UNPUNCTUATED, MISTYPED = 0.5, 0.15, 0.15, 0.12
SLIPS = 0.3  # the share of a mistyped example's words that have one
KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm"


def epoch(
    examples: list[Example],
    fillers: list[str],
    chance: random.Random,
    size: Callable[[str], int] = len,
) -> list[list[Example]]:
    """`fillers` are short real coding prompts, and `size` gives a window's length in tokens."""
    drawn = [example for example in examples if chance.random() < example.share]
    chance.shuffle(drawn)
    drawn = [_varied(example, fillers, chance) for example in _paired(drawn, chance)]
    # Like lengths go together, so that little of a batch is padding.
    drawn.sort(key=lambda example: max(map(size, example.windows)))
    batches = list(_batched(drawn))
    chance.shuffle(batches)
    return batches


def _can_vary(example: Example) -> bool:
    return example.is_own_prompt and len(example.windows) == 1


def _joined(first: str, second: str) -> str | None:
    """None if they would not fit one window."""
    text = f"{first} {second}" if first.endswith((".", "!", "?")) else f"{first}. {second}"
    return text if len(words_of(text)) <= WINDOW_WORDS else None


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
    """As programmers type: beside a request, with no punctuation, or with slips."""
    if not _can_vary(example):
        return example
    text = example.windows[0]
    if chance.random() < BESIDE_CODING:
        text = _joined(*chance.sample([text, chance.choice(fillers)], 2)) or text
    if chance.random() < UNPUNCTUATED:
        text = re.sub("[.,']", "", text)
    if chance.random() < MISTYPED:
        text = re.sub("[a-z]{3,}", lambda word: _mistyped(word[0], chance), text)
    return Example([text], example.targets)


def _mistyped(word: str, chance: random.Random) -> str:
    """At times, with a letter dropped, doubled, swapped, or replaced by the key beside it."""
    if chance.random() >= SLIPS:
        return word
    at = chance.randrange(len(word) - 1)
    letter, following = word[at], word[at + 1]
    beside = f" {KEYBOARD} "[KEYBOARD.index(letter) + chance.choice((0, 2))]
    slips = following, letter * 2 + following, following + letter, beside + following
    return word[:at] + chance.choice(slips) + word[at + 2 :]


def _batched(examples: list[Example]) -> Iterator[list[Example]]:
    batch: list[Example] = []
    for example in examples:
        batch.append(example)
        if sum(len(each.windows) for each in batch) >= BATCH_WINDOWS:
            yield batch
            batch = []
    if batch:
        yield batch
