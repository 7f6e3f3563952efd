"""The other sides of src/ports.rs."""

from __future__ import annotations

import ctypes
import os
from ipaddress import IPv6Address
from urllib.parse import urlsplit

from packaging.version import Version


def host(text: str) -> str | None:
    try:
        url = urlsplit(text)
    except ValueError:
        return None
    return url.hostname if url.scheme.startswith("http") else None


def version(text: str) -> str | None:
    try:
        return str(Version(text))
    except ValueError:
        return None


def address(text: str) -> int | None:
    try:
        return int(IPv6Address(text))
    except ValueError:
        return None


LIBRARY = ctypes.CDLL(os.environ["UNESCAPE"])
LIBRARY.unescape.argtypes = [ctypes.c_char_p, ctypes.c_size_t]
LIBRARY.unescape.restype = ctypes.c_size_t


def unescape(data: bytes) -> bytes:
    buffer = ctypes.create_string_buffer(data)
    length = LIBRARY.unescape(buffer, len(data))
    return buffer.raw[:length]
