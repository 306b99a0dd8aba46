"""An XBoard entry as contests get them: `python3 contestant.py HABIT... [extra=PERCENT]`.

It searches two plies by alpha-beta, or as many as any `sd` has said. It declares neither
`setboard` nor `ping`, and reports no nodes. After each search it works on for `extra` percent of
that time.
  deaf      ignores `sd`
  contrary  tries the moves in reverse, and cuts off later
  counts    reports its nodes
  clock     deepens until a thirtieth of its clock is gone, and looks only between iterations
  careful   does so too, but no deeper than its depth
  budget    searches for 0.4 s, whatever its clock says
"""

import sys
import time

from rules import START, Position

HABITS: list[str] = sys.argv[1:]
EXTRA: float = next((float(word[6:]) / 100 for word in HABITS if word.startswith("extra=")), 0.0)
VALUES: dict[str, int] = {"p": 1, "n": 3, "b": 3, "r": 5, "q": 9, "k": 0}
MATE: int = 1000
nodes: int = 0


def evaluate(position: Position) -> int:
    white = sum(VALUES[it.lower()] * (1 if it.isupper() else -1) for it in position.pieces.values())
    return white if position.white_to_move else -white


def search(position: Position, depth: int, alpha: int, beta: int) -> tuple[int, str]:
    global nodes
    nodes += 1
    if depth == 0:
        return evaluate(position), ""
    best = ""
    for move in sorted(position.legal_moves(), reverse="contrary" in HABITS):
        score = -search(position.after(move), depth - 1, -beta, -alpha)[0]
        if score > alpha or not best:
            alpha, best = max(alpha, score), move
        if alpha >= beta + ("contrary" in HABITS):
            break
    return alpha, best


def think(position: Position, depth: int, clock: float) -> str:
    global nodes
    nodes, began, worked = 0, time.monotonic(), time.process_time()
    is_forced = len(position.legal_moves()) == 1
    for plies in range(1, 20 if "clock" in HABITS and not is_forced else depth + 1):
        score, move = search(position, plies, -MATE, MATE)
        if {"clock", "careful"} & set(HABITS) and time.monotonic() - began > clock / 30:
            break
    while "budget" in HABITS and not is_forced and time.monotonic() - began < 0.4:
        search(position, 1, -MATE, MATE)
    until = time.process_time() + EXTRA * (time.process_time() - worked)
    while time.process_time() < until:
        evaluate(position)
    if "counts" in HABITS:
        print(plies, score, 0, nodes, move)
    return move


def main() -> None:
    position, depth, clock = Position.from_fen(START.split()), 2, 60.0
    for word, *rest in filter(None, map(str.split, sys.stdin)):
        if word == "protover":
            print("feature usermove=1 done=1", flush=True)
        elif word == "new":
            position = Position.from_fen(START.split())
        elif word == "usermove":
            position = position.after(rest[0])
        elif word == "sd" and "deaf" not in HABITS:
            depth = int(rest[0])
        elif word == "time":
            clock = int(rest[0]) / 100
        elif word == "go":
            print("move", think(position, depth, clock), flush=True)
        elif word == "quit":
            return


main()
