"""Detection by word patterns. `words` explains how matching works; docs/packs.md, the language."""

from .scoring import SOURCE, Match, WordRules

__all__ = ["SOURCE", "Match", "WordRules"]
