#!/usr/bin/env python3
"""record_pprof.py FILE SAMPLES: has Go profile a generated program, for about that many stacks.

It is a profile of allocations, since as many CPU samples would take Go minutes to collect.
"""
import gzip
import random
import subprocess
import sys
import tempfile
from pathlib import Path

LEVELS, FUNCTIONS_IN_LEVEL, CALLEES = 28, 150, 4

MAIN = """package main

import ("math/rand"; "os"; "runtime"; "runtime/pprof")

var kept []byte

func main() {
	runtime.MemProfileRate = 1
	for i := 0; i < %d; i++ {
		step_0_0()
	}
	runtime.GC()
	pprof.Lookup("allocs").WriteTo(os.Stdout, 0)
}
"""


def function(level: int, number: int, chance: random.Random) -> str:
    """One that mostly calls the same function of the next level, and sometimes another."""
    head = f"//go:noinline\nfunc step_{level}_{number}()"
    if level == LEVELS - 1:
        return f"{head} {{ kept = make([]byte, {chance.randrange(16, 500)}) }}\n"
    calls = [f"step_{level + 1}_{chance.randrange(FUNCTIONS_IN_LEVEL)}()" for _ in range(CALLEES)]
    rare = "".join(f"case {case}: {call}\n" for case, call in enumerate(calls[1:]))
    return f"{head} {{\nswitch rand.Intn(12) {{\n{rare}default: {calls[0]}\n}}\n}}\n"


def main() -> None:
    chance = random.Random(1)
    functions = [
        function(level, number, chance)
        for level in range(LEVELS)
        for number in range(FUNCTIONS_IN_LEVEL)
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.go").write_text(MAIN % int(sys.argv[2]) + "".join(functions))
        profile = subprocess.check_output(["go", "run", "-trimpath", "main.go"], cwd=folder)
    Path(sys.argv[1]).write_bytes(gzip.decompress(profile))


if __name__ == "__main__":
    main()
