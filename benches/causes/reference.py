"""The parts of a URL, as Python has them."""

from __future__ import annotations

from urllib.parse import urlsplit


def parts(text: str) -> tuple[str, str, int | None, str, str, str]:
    url = urlsplit(text)
    return url.scheme, url.hostname or "", url.port, url.path, url.query, url.fragment
