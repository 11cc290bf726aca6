"""From text in any encoding to UTF-8."""

import codecs
import re
from collections.abc import Iterator
from encodings import aliases, normalize_encoding
from itertools import islice
from string import ascii_letters

from genbits.errors import InputError
from genbits.wording import quoted

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
_LATIN_PAGES = ["cp1252", "cp1250", "cp1254", "cp850", "mac-roman"]
_OTHER_ALPHABETS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp874", "koi8-r"]
_EAST_ASIAN_PAGES = ["cp932", "cp949", "big5", "euc-jp", "gb18030"]
# chardet names the standard, where Windows writes its own extension of it.
_EXTENDED = {"latin-1": "cp1252", "tis-620": "cp874", "shift-jis": "cp932", "euc-kr": "cp949", "gb2312": "gb18030"}
# Western files far outnumber the rest, and a greater weight than this takes East Asian ones for them.
_WEIGHTS = {"cp1252": 1.3}
_SIGNS = "°µ£€±²³".encode("cp1252")
_ENOUGH_WORDS = 5000


def as_utf8(data: bytes, encoding: str | None, notes: list[str]) -> bytes:
    """The text with plain line ends, and without the marks and padding that some programs add."""
    name = encoding or _encoding(data)
    if encoding or name != "utf-8":
        data = _recoded(data, name)
    if not encoding and name not in _UNICODE and (accent := re.search(rb"[\x80-\xff]", data)):
        notes.append(
            f"Took the encoding to be {name}. If {quoted(_word_at(data, accent.start()))} is misspelled, "
            "name another with --encoding."
        )
    data = data.removeprefix("\ufeff".encode()).replace(b"\0", b"").removesuffix(b"\x1a")
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _encoding(data: bytes) -> str:
    wide = b"\0" in data[:4]
    # Numbers and plain words would drown the few accents that tell one code page from another.
    text = data[:4096] if wide else b" ".join(islice(_accented_words(data), _ENOUGH_WORDS))
    if not wide and _decodes(text + b" ", "utf-8"):
        return "utf-8"  # Other bytes hardly ever pass for it, and chardet is slow to load.
    import chardet

    # chardet 5, which Colab has, cannot be told what is on offer.
    offered = _UNICODE if wide else _UNICODE + _pages(text)
    ranking = chardet.detect_all(text, ignore_threshold=True)
    guesses = [(_codec(guess["encoding"] or ""), guess["confidence"]) for guess in ranking]
    possible = [(name, confidence) for name, confidence in guesses if name in offered and _decodes(text, name)]
    if not possible:
        raise InputError("This is not text, nor in a known format. Save it as CSV, or name its --encoding.")
    return max(possible, key=lambda guess: guess[1] * _WEIGHTS.get(guess[0], 1))[0]


def _codec(name: str) -> str:
    plain = normalize_encoding(name.lower())
    codec = aliases.aliases.get(plain, plain).replace("_", "-")
    return _EXTENDED.get(codec, codec)


def _decodes(text: bytes, encoding: str) -> bool:
    """Piecewise, since a sample may end inside a character."""
    return "\ufffd" not in codecs.getincrementaldecoder(encoding)("replace").decode(text)


def _accented_words(data: bytes) -> Iterator[bytes]:
    for accent in () if data.isascii() else re.finditer(rb"[\x80-\xff][@-\xff]*", data):
        before = data[max(accent.start() - 20, 0) : accent.start()]
        yield before[len(before.rstrip(ascii_letters.encode())) :] + accent[0]


def _pages(words: bytes) -> list[str]:
    """The code pages that could have written these. chardet knows letters, and takes a sign for a foreign one."""
    if words.translate(None, _SIGNS).isascii():
        return ["cp1252"]
    # Other scripts have such bytes in runs. A Latin word may have two together, but seldom at its start.
    in_runs = re.search(rb"(?<![A-Za-z])[\x80-\xff]{2}|[\x81-\x9f][@-~][\x81-\x9f]", words)
    return _LATIN_PAGES + _OTHER_ALPHABETS + _EAST_ASIAN_PAGES if in_runs else _LATIN_PAGES


def _recoded(data: bytes, encoding: str) -> bytes:
    try:
        return data.decode(encoding).encode()
    except (UnicodeError, LookupError):
        raise InputError(f"This is not text in the encoding {encoding}. Name another with --encoding.") from None


def _word_at(data: bytes, position: int) -> str:
    around = data[max(position - 20, 0) : position + 40].decode(errors="ignore")
    return re.findall(r"\w*[^\0-\x7f]+\w*", around)[0]
