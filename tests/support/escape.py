"""Leaves its core for a millisecond, in the way that its argument names, and comes back."""

import ctypes
import mmap
import os
import sys
import threading
import time

way, other = sys.argv[1], int(sys.argv[2])
home = os.sched_getaffinity(0)
libc = ctypes.CDLL(None, use_errno=True)


def escape(tid=0, returns=True):
    os.sched_setaffinity(tid, {other})
    until = time.perf_counter() + 0.001
    while time.perf_counter() < until:
        pass
    if returns:
        os.sched_setaffinity(tid, home)


def in_child(action):
    pid = os.fork()
    if pid == 0:
        action()
        os._exit(0)
    os.waitpid(pid, 0)


def daemon():
    os.setsid()
    parent = os.getpid()
    if os.fork() == 0:
        while os.getppid() == parent:
            time.sleep(0.001)
        escape(returns=False)


def sibling():
    done = threading.Event()
    sleeper = threading.Thread(target=done.wait)
    sleeper.start()
    escape(sleeper.native_id)
    done.set()


def narrow():
    """Calls as a 32-bit program does: sched_setaffinity is 241, with a mask in the low 4 GiB."""
    map_32bit = 0x40
    page = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE | map_32bit, mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
    address = ctypes.addressof(ctypes.c_char.from_buffer(page))
    page[128:256] = (1 << other).to_bytes(128, "little")
    # push rbx; mov eax, 241; xor ebx, ebx; mov ecx, 128; mov edx, mask; int 0x80; pop rbx; ret
    code = bytes.fromhex("53b8f100000031dbb980000000ba") + (address + 128).to_bytes(4, "little") + bytes.fromhex("cd805bc3")
    page[: len(code)] = code
    ctypes.CFUNCTYPE(ctypes.c_int)(address)()


def refused():
    """None of these may work, and none is an offence."""
    for tid, mask, error in [(0, {1023}, OSError), (int(sys.argv[3]), home, PermissionError)]:
        try:
            os.sched_setaffinity(tid, mask)
            sys.exit("a call worked")
        except error:
            pass
    io_uring_setup = 425
    assert libc.syscall(io_uring_setup, 1, ctypes.create_string_buffer(120)) == -1
    os.sched_setaffinity(0, home | {1023})


def hidden():
    set_dumpable = 4
    libc.prctl(set_dumpable, 0)
    escape()


{
    "main": escape,
    "thread": threading.Thread(target=escape, args=(0, False)).start,
    "child": lambda: in_child(lambda: escape(returns=False)),
    "daemon": lambda: in_child(daemon),
    "sibling": sibling,
    "narrow": lambda: in_child(narrow),
    "refused": refused,
    "hidden": hidden,
}[way]()
print("done", flush=True)
sys.stdin.read()
