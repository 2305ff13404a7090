"""Prose as a row of words, with each set of positions held as the bits of one integer.

Bit n stands for "just before word n". A pattern then moves all its candidate matches forward at
once with a shift and an `and`, so matching never backtracks, whatever a pack says.
"""

import re

MAX_PHRASE_WORDS = 5

_SOFT_BREAK = re.compile(r"(?<=[a-z,'])\n(?=[a-z])|\.{2,}")
_TOKEN = re.compile(r"[^\W_]+|[.!?\n]+|[,;:()—–…]| - ")
_APOSTROPHES = str.maketrans("", "", "'’‘`´ʼ\u200b\u00ad")
_SENTENCE_MARKS = ".!?\n"

Rewrites = dict[str, list[str]]


def fold(text: str) -> str:
    """Remove the differences that must make none: case, apostrophes, composed letters."""
    if not text.isascii():
        from unicodedata import normalize

        text = normalize("NFKC", text)
    return text.lower().translate(_APOSTROPHES)


class Words:
    def __init__(self, prose: str, rewrites: Rewrites) -> None:
        self.row: list[str] = []  # "" stands between sentences, so that no match spans two
        self.clause_starts = 1
        self.clause_ends = 0
        self.question_ends = 0
        self.sentences: list[int] = []
        self._read(_TOKEN.findall(fold(_unwrap(prose)) + "."), rewrites)
        self.at: dict[str, int] = {}
        for position, word in enumerate(self.row):
            self.at[word] = self.at.get(word, 0) | 1 << position
        self.everywhere = (1 << len(self.row)) - 1
        self.any_word = self.everywhere & ~self.at.pop("", 0)
        self.terms = {*self.at}  # every word and phrase, as a pack would write it
        phrases = self.row
        for length in range(1, MAX_PHRASE_WORDS):
            phrases = [
                f"{head}_{last}" for head, last in zip(phrases, self.row[length:], strict=False)
            ]
            self.terms.update(phrases)

    def find(self, phrase: str) -> int:
        """Where a phrase among `terms` starts."""
        positions = self.everywhere
        for distance, word in enumerate(phrase.split("_")):
            positions &= self.at[word] >> distance
        return positions

    def _read(self, tokens: list[str], rewrites: Rewrites) -> None:
        row, sentence_start = self.row, 0
        for token in tokens:
            if token[0].isalnum():
                if token in rewrites:
                    row += rewrites[token]
                else:
                    row.append(token)
            elif len(row) > sentence_start:
                self.clause_ends |= 1 << len(row)
                if token[0] in _SENTENCE_MARKS:
                    self.question_ends |= ("?" in token) << len(row)
                    row.append("")
                    self.sentences.append((1 << len(row)) - (1 << sentence_start))
                    sentence_start = len(row)
                self.clause_starts |= 1 << len(row)

    def sentences_with(self, positions: int) -> int:
        return sum(sentence for sentence in self.sentences if sentence & positions)


def _unwrap(prose: str) -> str:
    """Join lines that were broken in mid-sentence, and keep "..., right?" in one sentence."""
    return _SOFT_BREAK.sub(lambda found: ", " if found[0][0] == "." else " ", prose)
