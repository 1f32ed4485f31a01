"""Encodes and decodes text in character encodings other than UTF-8, by their IANA names."""

import codecs
import re
from contextlib import suppress
from functools import cache

from iac_core.functions.definitions import Family, text
from iac_core.functions.encodings import from_base64, to_base64
from iac_core.functions.refusals import ArgumentError, shown

family = Family()

# This has Python's name for each encoding that OpenTofu has, and its registered names and aliases.
_NAMES = {
    "ascii": "US-ASCII iso-ir-6 ANSI_X3.4-1968 ANSI_X3.4-1986 ISO_646.irv:1991 ISO646-US us"
    " IBM367 cp367 csASCII",
    "utf_8": "UTF-8 csUTF8",
    "utf_16": "UTF-16 csUTF16",
    "utf_16_be": "UTF-16BE csUTF16BE",
    "utf_16_le": "UTF-16LE csUTF16LE",
    "iso8859_1": "ISO-8859-1 ISO_8859-1 ISO_8859-1:1987 iso-ir-100 latin1 l1 IBM819 CP819"
    " csISOLatin1",
    "iso8859_2": "ISO-8859-2 ISO_8859-2 ISO_8859-2:1987 iso-ir-101 latin2 l2 csISOLatin2",
    "iso8859_3": "ISO-8859-3 ISO_8859-3 ISO_8859-3:1988 iso-ir-109 latin3 l3 csISOLatin3",
    "iso8859_4": "ISO-8859-4 ISO_8859-4 ISO_8859-4:1988 iso-ir-110 latin4 l4 csISOLatin4",
    "iso8859_5": "ISO-8859-5 ISO_8859-5 ISO_8859-5:1988 iso-ir-144 cyrillic csISOLatinCyrillic",
    "iso8859_6": "ISO-8859-6 ISO_8859-6 ISO_8859-6:1987 iso-ir-127 ECMA-114 ASMO-708 arabic"
    " csISOLatinArabic ISO-8859-6-E ISO-8859-6-I",
    "iso8859_7": "ISO-8859-7 ISO_8859-7 ISO_8859-7:1987 iso-ir-126 ELOT_928 ECMA-118 greek greek8"
    " csISOLatinGreek",
    "iso8859_8": "ISO-8859-8 ISO_8859-8 ISO_8859-8:1988 iso-ir-138 hebrew csISOLatinHebrew"
    " ISO-8859-8-E ISO-8859-8-I",
    "iso8859_9": "ISO-8859-9 ISO_8859-9 ISO_8859-9:1989 iso-ir-148 latin5 l5 csISOLatin5",
    "iso8859_10": "ISO-8859-10 ISO_8859-10:1992 iso-ir-157 latin6 l6 csISOLatin6",
    "iso8859_13": "ISO-8859-13 csISO885913",
    "iso8859_14": "ISO-8859-14 ISO_8859-14 ISO_8859-14:1998 iso-ir-199 latin8 l8 iso-celtic",
    "iso8859_15": "ISO-8859-15 ISO_8859-15 Latin-9 csISO885915",
    "iso8859_16": "ISO-8859-16 ISO_8859-16 ISO_8859-16:2001 iso-ir-226 latin10 l10",
    "cp037": "IBM037 cp037 ebcdic-cp-us ebcdic-cp-ca ebcdic-cp-wt ebcdic-cp-nl csIBM037",
    "cp1047": "IBM1047 IBM-1047 csIBM1047",
    "cp858": "IBM00858 CCSID00858 CP00858 csIBM00858",
    "cp1140": "IBM01140 CCSID01140 CP01140 csIBM01140",
    "koi8_r": "KOI8-R csKOI8R",
    "koi8_u": "KOI8-U csKOI8U",
    "mac_roman": "macintosh mac csMacintosh",
    "cp932": "Shift_JIS MS_Kanji csShiftJIS",
    "euc_jp": "EUC-JP csEUCPkdFmtJapanese",
    "iso2022_jp_ext": "ISO-2022-JP csISO2022JP",
    "cp949": "EUC-KR csEUCKR",
    "gbk": "GBK CP936 MS936 windows-936 csGBK",
    "gb18030": "GB18030 csGB18030",
    "hz": "HZ-GB-2312",
    "cp950": "Big5 csBig5",
    **{f"cp{n}": f"IBM{n} cp{n} {n}" for n in (437, 850, 852, 855, 860, 862, 863, 865, 866)},
    **{f"cp{n}": f"windows-{n} cswindows{n}" for n in (874, *range(1250, 1259))},
}
_CODECS = {name: codec for codec, names in _NAMES.items() for name in names.lower().split()}

# In these places OpenTofu's table of bytes departs from the nearest one of Python's.
_AMENDED = {
    "koi8_u": ("koi8_u", b"\xae\xbe", "\u045e\u040e"),
    "cp1255": ("cp1255", b"\xca", "\u05ba"),
    "cp1047": ("cp037", b"\x5f\xad\xb0\xba\xbb\xbd", "^[\xac\xdd\xa8]"),
}
_CHINESE_CHARACTER = re.compile(rb"(?s)[\x81-\xfe](?:[0-9]..|.)|.")
_CHINESE_EXTRAS = {b"\x80": "\u20ac", b"\xa3\xa0": "\u3000"}


@cache
def _table(codec: str) -> str:
    """Returns the character of each byte, with U+FFFD for a byte that has none."""
    nearest, places, characters = _AMENDED[codec]
    amended = dict(zip(places, characters, strict=True))
    table = bytes(range(256)).decode(nearest, errors="replace")
    return "".join(amended.get(byte, character) for byte, character in enumerate(table))


def _encoded(text: str, codec: str) -> bytes:
    """Raises `ValueError` for a character that the encoding lacks."""
    if codec in _AMENDED:
        return bytes(map(_table(codec).index, text))
    if codec != "gbk":
        return text.encode(codec)
    # OpenTofu's GBK has every two-byte character of GB18030.
    units = [b"\x80" if each == "\u20ac" else each.encode("gb18030") for each in text]
    if any(len(unit) > 2 for unit in units):
        raise ValueError(codec)
    return b"".join(units)


def _decoded(data: bytes, codec: str) -> str:
    if codec in _AMENDED:
        return data.decode("latin_1").translate(_table(codec))
    if codec not in ("gbk", "gb18030"):
        return data.decode(codec, errors="replace")
    units = _CHINESE_CHARACTER.findall(data)
    if codec == "gbk" and any(len(unit) > 2 for unit in units):
        return "\ufffd"
    return "".join(_CHINESE_EXTRAS.get(unit) or unit.decode("gb18030", "replace") for unit in units)


def _codec(name: str) -> str:
    codec = _CODECS.get(name.strip().lower())
    if codec is None:
        raise ArgumentError(
            "{} is not the IANA name of a supported encoding", shown(name), argument=1
        )
    return codec


def _has_undefined(text: str, codec: str) -> bool:
    """Python fills some gaps in these encodings with control or private characters."""
    if codec.startswith("iso8859") and codec not in ("iso8859_1", "iso8859_9"):
        return bool(re.search("[\x80-\x9f]", text))
    if codec in _AMENDED:
        return "\ufffd" in text
    return codec in ("cp932", "gbk") and bool(re.search("[\ue000-\uf8ff]", text))


@family.define("textencodebase64", text("text"), text("encoding"))
def textencodebase64(text: str, encoding: str) -> str:
    codec = _codec(encoding)
    if codec == "utf_16":
        codec, text = "utf_16_be", "\ufeff" + text
    if not _has_undefined(text, codec):
        with suppress(ValueError):
            return to_base64(_encoded(text, codec))
    raise ArgumentError("{} lacks a character of the text", shown(encoding), argument=0)


@family.define("textdecodebase64", text("text"), text("encoding"))
def textdecodebase64(text: str, encoding: str) -> str:
    codec, data = _codec(encoding), from_base64(text)
    if codec == "utf_16" and not data.startswith((codecs.BOM_LE, codecs.BOM_BE)):
        codec = "utf_16_be"
    decoded = _decoded(data, codec)
    if "\ufffd" in decoded or _has_undefined(decoded, codec):
        raise ArgumentError("the decoded bytes are not text in {}", shown(encoding), argument=0)
    return decoded
