"""Text from outside: decoding it as it was saved, and showing it without side effects."""

import codecs
import re


def wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32 if the bytes start like it, with or without a byte-order mark."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    zeros = tuple(byte == 0 for byte in head[:4])
    if zeros == (False, True, False, True):
        return "utf-16-le"
    return "utf-16-be" if zeros == (True, False, True, False) else None


def decode(content: bytes) -> str:
    if encoding := wide_encoding(content):
        return content.decode(encoding, "replace")
    try:
        return content.removeprefix(codecs.BOM_UTF8).decode()
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")


def repaired_json(raw: bytes | bytearray) -> bytes:
    """Without what JavaScript writes and msgspec rejects: bad UTF-8 and lone surrogates."""
    # Whole pairs and escaped backslashes are matched too, so that neither is taken apart.
    escapes = r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f].."
    decoded = raw.decode("utf-8", "replace").removeprefix("\ufeff")
    return re.sub(escapes, lambda found: found[1] or "\ufffd", decoded, flags=re.I).encode()


def printable(words: str, limit: int = 60) -> str:
    """On one line, with control characters spelled out, so that it cannot steer a terminal."""
    shown = "".join(
        each if _is_plain(each) else each.encode("unicode_escape").decode()
        for each in words[: limit + 1]
    )
    return shown if len(shown) <= limit else shown[: limit - 3] + "..."


def _is_plain(character: str) -> bool:
    is_picture = "\u2300" <= character <= "\u2bff" or "\U0001f000" <= character <= "\U0001faff"
    return character.isprintable() and not is_picture


def shown(path: str) -> str:
    """A path as it may be printed."""
    return printable(path, 400)
