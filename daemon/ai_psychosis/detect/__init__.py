"""Finds language signals in text. No I/O but reading the packs that lie beside it."""

from .detector import Analysis, Detector, Explanation

__all__ = ["Analysis", "Detector", "Explanation"]
