"""Tell English from other languages, by its commonest words and its letters."""

import re

# What people say of themselves and of the assistant has these. A specification seldom does.
PERSONAL = frozenset({"i", "me", "my", "myself", "im", "ive", "you", "your", "youre"})
SAMPLE_CHARS = 500

_LETTERS = re.compile(r"[^\W\d_]+")
_COMMON_IN_ENGLISH = """
    a about all am an and are at be been but can cant did do does dont for from had has have he
    how if in is it its just like more no not now of on one or out she so than that the there they
    this to up was we were what why will with would
"""
# In other languages in Latin letters, less those that English has too.
_COMMON_ELSEWHERE = """
    auf avec ce che com como con dans das de del den der des det di du een ein eine el en er es
    est esta está et eu het ich ik ikke il ist je jeg la las le les lo los mi mit nao ne nicht
    niet non não og os para pas per pero por pour på que qui se som um uma un una und y yo zu å
"""
_ENGLISH = PERSONAL.union(_COMMON_IN_ENGLISH.split())
_FOREIGN = frozenset(_COMMON_ELSEWHERE.split())


def words_in(text: str) -> list[str]:
    return _LETTERS.findall(text.lower())


def is_english(words: list[str]) -> bool:
    """A few words that show neither way are taken for English."""
    if not words or sum(not word.isascii() for word in words) * 5 > len(words):
        return False
    english = sum(word in _ENGLISH for word in words)
    foreign = sum(word in _FOREIGN for word in words)
    return english > foreign or (not foreign and len(words) < 8)


def is_foreign(prose: str) -> bool:
    """Whether it begins with words that the English model cannot read."""
    words = words_in(prose[:SAMPLE_CHARS])
    return bool(words) and not is_english(words)
