"""The Python functions under test."""

import os
import struct
import subprocess
import sys
from pathlib import Path


def gather(*values):
    return values


def bits(x):
    return int.from_bytes(struct.pack(">d", x), "big")


def types(values):
    return " ".join(type(value).__name__ for value in values)


def previous(n):
    return n - 1


def opaque(n):
    return complex(n)


def reverse(items):
    items.reverse()


def double(n):
    return 2 * n


async def double_later(n):
    return 2 * n


class Numbers:
    double = staticmethod(double)


def distance(a, b):
    return abs(a - b)


def noisy(n):
    print("Python's print", sys.stdin.read())
    os.write(1, b"Python's descriptor")
    subprocess.run('echo "Python\'s subprocess"', shell=True, check=True)
    return n


def environment(_):
    return Path(sys.prefix).name


def small(n):
    if n >= 7:
        raise ValueError("too big")
    return n


def exits_from_seven(n):
    if n >= 7:
        print("giving up")
        sys.exit(3)
    return n


def exits_once(n):
    if not Path("exited").exists():
        Path("exited").touch()
        sys.exit(3)
    return n


def hangs_from_seven(n):
    if n >= 7:
        sleep = [sys.executable, "-Sc", "import time; time.sleep(600)"]
        with subprocess.Popen(sleep) as sleeper, open("ids", "a") as ids:
            print(os.getpid(), sleeper.pid, file=ids, flush=True)
    return n


def process_id(_):
    return os.getpid()


def keyed(n):
    return {n: n}


def distinct(items):
    return sorted(set(items), reverse=True)


def in_units(text):
    units = text.encode("utf-16-be")
    return "".join(chr(unit) for [unit] in struct.iter_unpack(">H", units))


def hashed(n):
    return hash(str(n))
