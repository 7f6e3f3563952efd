"""Prints the CPU and wall seconds that `resolve` takes on the boards of a file."""

import gc
import json
import sys
import time

from match3 import resolve


def main() -> None:
    with open(sys.argv[1]) as lines:
        boards = [json.loads(line) for line in lines]
    # Or the loop would pay for collections that walk all the boards.
    gc.freeze()
    cpu, wall = time.process_time(), time.perf_counter()
    for board in boards:
        resolve(board)
    print(time.process_time() - cpu, time.perf_counter() - wall)


main()
