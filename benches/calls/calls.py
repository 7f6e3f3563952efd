"""The functions of calls.c."""


def add(a: int, b: int) -> int:
    return (a + b) & 0xFFFFFFFF


def checksum(data: bytes) -> int:
    value = 0x811C9DC5
    for byte in data:
        value = (value ^ byte) * 0x01000193 & 0xFFFFFFFF
    return value


def reverse(data: bytearray) -> None:
    data.reverse()
