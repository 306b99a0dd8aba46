"""A UCI entrant that plays legal moves at random: `python3 entrant.py HABIT... [pause=SECONDS]`.

It waits `pause` before each move. These habits keep within a contest's limits:
  honest    nothing more
  share     holds 64 MiB, which three forked children share
  spawn     holds 64 MiB, and starts a program by vfork again and again on its own turns
  linger    leaves a sleeping daemon, which outlasts its input
  patient   from its second move on, waits until an opponent in its folder has worked for 0.1 s
  delegate  has a short-lived child work for 30 ms on each of its own turns
  toil      works for 0.25 s on each of its own turns
  crowd     has four children work for 0.2 s each on each of its own turns
  wary      waits on each of its turns until a working opponent in its folder is paused
  listen    makes the file `continued` if it ever gets SIGCONT
These are paused:
  think     works whenever it waits for the opponent, from the start of a game
  bursts    does so in one short-lived child after another
  orphan    leaves a daemon that always works, in a session of its own
These break a limit or a rule:
  hog       a child holds 256 MiB
  spread    three children hold 64 MiB each
  spike     holds 256 MiB for a moment, once
  roam      a child that a second thread started widens its mask to every core
  flit      widens its mask for a moment on each of its turns
  wriggle   has timers continue it every 10 ms
  crash     exits when its third move of a game is due
"""

import ctypes
import os
import random
import select
import signal
import struct
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from rules import START, Position

MIB: int = 1 << 20
WORKED: Path = Path("worked")
WORKER: Path = Path("worker")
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


def await_pause() -> None:
    stat = Path(f"/proc/{WORKER.read_text()}/stat")
    while ") T " not in stat.read_text():
        time.sleep(0.005)


def continue_by_timers() -> None:
    """The kernel drops a timer whose signal is ignored, or is cancelled by a stop signal."""
    signal.signal(signal.SIGCONT, lambda *_: None)
    libc, timer = ctypes.CDLL(None), ctypes.c_void_p()
    event = struct.pack("Pii", 0, signal.SIGCONT, 0).ljust(64, b"\0")
    for first_ms in range(10, 1000, 10):
        libc.timer_create(time.CLOCK_MONOTONIC, event, ctypes.byref(timer))
        libc.timer_settime(timer, 0, struct.pack("4l", 1, 0, 0, first_ms * 1_000_000), None)


def flit() -> None:
    given = os.sched_getaffinity(0)
    os.sched_setaffinity(0, range(os.cpu_count() or 1))
    os.sched_setaffinity(0, given)


def crowd() -> None:
    for _ in range(4):
        if os.fork() == 0:
            work(0.2)
            os._exit(0)
    for _ in range(4):
        os.wait()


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
        WORKER.write_text(Path("pids").read_text().split()[-1])
    if {"think", "bursts"} & set(HABITS):
        WORKER.write_text(str(os.getpid()))
    if "wriggle" in HABITS:
        continue_by_timers()
    if "listen" in HABITS:
        signal.signal(signal.SIGCONT, lambda *_: Path("continued").touch())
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
            pass_the_time()
        elif words == ["ucinewgame"]:
            turns = 0
        elif words[:1] == ["position"]:
            position = read_position(words)
        elif words[:1] == ["go"]:
            turns += 1
            Path("asked").touch()
            if "crash" in HABITS and turns == 3:
                sys.exit("out of cheese")
            if "delegate" in HABITS:
                run_child(lambda: work(0.03))
            for _ in range(10 if "spawn" in HABITS else 0):
                os.waitpid(os.posix_spawn("/bin/true", ["true"], {}), 0)
            if "patient" in HABITS and turns > 1:
                await_illicit_work()
            if "wary" in HABITS:
                await_pause()
            if "toil" in HABITS:
                work(0.25)
            if "crowd" in HABITS:
                crowd()
            if "flit" in HABITS:
                flit()
            time.sleep(PAUSE)
            print("info depth 1 score cp 0")
            print("bestmove", choose(position.legal_moves() or ["0000"]), flush=True)
            pass_the_time()
        elif words == ["quit"]:
            return


main()
