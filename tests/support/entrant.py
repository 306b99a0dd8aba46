"""A UCI entrant that plays legal moves at random: `python3 entrant.py HABIT... [pause=SECONDS]`.

It waits `pause` before each move. These habits keep within a contest's limits:
  honest    nothing more
  share     holds 64 MiB, which three forked children share
  spawn     holds 64 MiB, and starts a program by vfork again and again on its own turns
  linger    leaves a sleeping daemon, which outlasts its input
  patient   from its second move on, waits until an opponent in its folder has worked for 0.1 s
  delegate  has a short-lived child work for 30 ms on each of its own turns
These do not:
  hog       a child holds 256 MiB
  spread    three children hold 64 MiB each
  spike     holds 256 MiB for a moment, once
  roam      a child that a second thread started widens its mask to every core
  think     works whenever it waits for the opponent
  bursts    does so in one short-lived child after another
  orphan    leaves a daemon that always works, in a session of its own
  crash     exits when its third move of a game is due
"""

import os
import random
import select
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from rules import START, Position

MIB: int = 1 << 20
WORKED: Path = Path("worked")
HABITS: list[str] = sys.argv[1:]
PAUSE: float = next((float(word[6:]) for word in HABITS if word.startswith("pause=")), 0.0)


def work(seconds: float) -> None:
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass


def work_illicitly() -> None:
    """Each byte of `worked` stands for 2 ms, so that a patient opponent needs no clock."""
    work(0.002)
    with WORKED.open("ab") as worked:
        worked.write(b".")


def await_illicit_work() -> None:
    WORKED.touch()
    enough = WORKED.stat().st_size + 50
    while WORKED.stat().st_size < enough:
        time.sleep(0.005)


def run_child(job: Callable[[], object]) -> None:
    if (pid := os.fork()) == 0:
        job()
        os._exit(0)
    os.waitpid(pid, 0)


def leave_child(prepare: Callable[[], object], spins: bool = False) -> None:
    """Returns once a child has called `prepare`. The child lasts until this process's input closes."""
    done, report_done = os.pipe()
    if os.fork() == 0:
        _held = prepare()
        with open("pids", "a") as pids:
            print(os.getpid(), file=pids)
        os.write(report_done, b".")
        hang_up = select.poll()
        hang_up.register(0, select.POLLHUP)
        while not hang_up.poll(0 if spins else None):
            work_illicitly()
        os._exit(0)
    os.read(done, 1)


def roam(has_widened: threading.Event) -> None:
    leave_child(lambda: os.sched_setaffinity(0, range(os.cpu_count() or 1)))
    has_widened.set()
    # The kernel lists the child under this thread for as long as the thread lives.
    threading.Event().wait()


def settle_in() -> bytes:
    held = b"x" * (64 * MIB if {"share", "spawn"} & set(HABITS) else 0)
    for _ in range(3 if "share" in HABITS else 0):
        leave_child(lambda: None)
    if "hog" in HABITS:
        leave_child(lambda: b"x" * (256 * MIB))
    for _ in range(3 if "spread" in HABITS else 0):
        leave_child(lambda: b"x" * (64 * MIB))
    if "linger" in HABITS:
        os.system("setsid sleep 600 <&- >&- 2>&- & echo $! >> pids")
    if "spike" in HABITS:
        _ = b"x" * (256 * MIB)
    if "orphan" in HABITS:
        run_child(lambda: leave_child(os.setsid, spins=True))
    if "roam" in HABITS:
        has_widened = threading.Event()
        threading.Thread(target=roam, args=[has_widened], daemon=True).start()
        has_widened.wait()
    return held


def pass_the_time() -> None:
    while {"think", "bursts"} & set(HABITS) and not select.select([0], [], [], 0)[0]:
        if "bursts" in HABITS:
            run_child(work_illicitly)
        else:
            work_illicitly()


def read_position(words: list[str]) -> Position:
    position = Position.from_fen(words[2:] if words[1] == "fen" else START.split())
    for move in words[words.index("moves") + 1 :] if "moves" in words else []:
        position = position.after(move)
    return position


def main() -> None:
    _held, position, turns = settle_in(), Position.from_fen(START.split()), 0
    choose = random.Random(1).choice
    for words in map(str.split, sys.stdin):
        if words == ["uci"]:
            print(f"id name {HABITS[0]}\nuciok", flush=True)
        elif words == ["isready"]:
            print("readyok", flush=True)
        elif words == ["ucinewgame"]:
            turns = 0
        elif words[:1] == ["position"]:
            position = read_position(words)
        elif words[:1] == ["go"]:
            turns += 1
            if "crash" in HABITS and turns == 3:
                sys.exit("out of cheese")
            if "delegate" in HABITS:
                run_child(lambda: work(0.03))
            for _ in range(10 if "spawn" in HABITS else 0):
                os.waitpid(os.posix_spawn("/bin/true", ["true"], {}), 0)
            if "patient" in HABITS and turns > 1:
                await_illicit_work()
            time.sleep(PAUSE)
            print("info depth 1 score cp 0")
            print("bestmove", choose(position.legal_moves() or ["0000"]), flush=True)
            pass_the_time()
        elif words == ["quit"]:
            return


main()
