"""An XBoard entry as contests get them: it does fixed work, ignores its limits and reports no nodes.

Of each move, three quarters go to `evaluate` and a quarter to `generate`. The first argument adds
that many percent of a move to `generate`. With a second, a forked child does the work.
"""

import os
import sys

EXTRA = int(sys.argv[1])


def evaluate():
    total = 0
    for turn in range(750):
        total ^= turn % 64
    return total


def generate():
    total = 0
    for turn in range(250 + 10 * EXTRA):
        total ^= turn % 64
    return total


def search(depth):
    evaluate()
    generate()
    for _ in range(3 if depth else 0):
        search(depth - 1)


def think():
    if len(sys.argv) == 2:
        search(6)
    elif os.fork() == 0:
        search(7)
        os._exit(0)
    else:
        os.wait()


for line in sys.stdin:
    if line.startswith("protover"):
        print('feature myname="Plodder" setboard=1 done=1', flush=True)
    elif line.strip() == "go":
        think()
        print("move a2a3", flush=True)
    elif line.strip() == "quit":
        break
