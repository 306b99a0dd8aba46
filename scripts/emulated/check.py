"""Checks the summaries that the emulated machine printed against what is known of it and of loop.c."""

import json
import sys
from pathlib import Path
from typing import Any

Summary = dict[str, Any]


def share(summary: Summary, name: str) -> float:
    functions = summary["engines"][0]["functions"]
    return sum(function["self_percent"] for function in functions if function["name"] == name)


def main() -> int:
    lines = Path(sys.argv[1]).read_text(errors="replace").splitlines()
    printed = (line.split(" ", 2) for line in lines if line.startswith("SUMMARY "))
    runs = {name: json.loads(summary) for _, name, summary in printed}
    refused, allowed, quota = runs["refused"], runs["allowed"], runs["quota"]
    counters = allowed["engines"][0]["counters"]
    exact = [
        ("level 3: sampler", refused["method"]["sampler"], "trace"),
        ("level 3: counters", refused["engines"][0]["counters"], {}),
        ("level 3: a reason for no instructions", "instructions" in refused["unavailable"], True),
        ("level 2: sampler", allowed["method"]["sampler"], "perf"),
        ("level 2: cache misses, which are not emulated", "cache_misses" in allowed["unavailable"], True),
        ("logical cores", refused["machine"]["logical_cores"], 4),
        ("physical cores", refused["machine"]["physical_cores"], 2),
        ("no quota", refused["machine"]["cpu_quota_cores"], None),
        ("quota in cores", quota["machine"]["cpu_quota_cores"], 0.5),
    ]
    within = [
        ("level 3: % in long_loop", share(refused, "long_loop"), 65, 85),
        ("level 2: % in long_loop", share(allowed, "long_loop"), 70, 80),
        ("level 2: instructions a node", counters["instructions"], 995, 1010),
        ("level 2: cycles a node", counters["cycles"], 995, 1010),
        ("quota: instructions a node", quota["engines"][0]["counters"]["instructions"], 995, 1010),
        ("quota: % of the searches off the core", quota["engines"][0]["queued_percent"], 40, 70),
    ]
    results = [(found == due, f"{name}: {found}, of {due} expected") for name, found, due in exact]
    results += [
        (low <= found <= high, f"{name}: {found:.2f}, of {low} to {high} expected")
        for name, found, low, high in within
    ]
    for holds, words in results:
        print("ok  " if holds else "FAIL", words)
    return 0 if all(holds for holds, _ in results) else 1


if __name__ == "__main__":
    sys.exit(main())
