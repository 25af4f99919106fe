#!/usr/bin/env python3
"""Records a generated C program with the real perf: record_perf.py FILE SAMPLES.

The program is left beside the recording, which needs it for names.
"""
import random
import subprocess
import sys
from pathlib import Path

LEVELS = 26
FUNCTIONS_IN_LEVEL = 60
THREADS = 2
PERIOD_NS = 50_000  # At half this, a virtual machine loses many samples, whatever the buffer.

PROLOGUE = """#include <pthread.h>
#include <time.h>
typedef unsigned long word;
static inline word mix(word x) { return (x ^ x >> 29) * 0x9e3779b97f4a7c15; }
static inline word work(word x, int n) { while (n--) x = mix(x) + n; return x; }
"""

EPILOGUE = """static void *serve(void *result) {
    struct timespec used = { 0 };
    for (word x = (word) result; used.tv_sec * 1000000000L + used.tv_nsec < %d; ) {
        for (int i = 0; i < 100; i++)
            *(word *) result = x = step_0_0(x);
        clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    }
    return result;
}
int main(void) {
    enum { THREADS = %d };
    pthread_t threads[THREADS];
    word results[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], 0, serve, &results[i]);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
}
"""


def function(level: int, number: int, chance: random.Random) -> str:
    """One that mostly calls the same function of the next level, and sometimes another."""
    head = f"__attribute__((noipa)) word step_{level}_{number}(word x)"
    if level == LEVELS - 1:
        return f"{head} {{ return work(x, {chance.randrange(200, 3000)}); }}\n"
    usual, rare = (f"step_{level + 1}_{chance.randrange(FUNCTIONS_IN_LEVEL)}" for _ in range(2))
    return (
        f"{head} {{\n    x = work(x, {chance.randrange(1, 2 + level * 2)});\n"
        f"    return mix(x >> 32 & 7 ? {usual}(x) : {rare}(x));\n}}\n"
    )


def main() -> None:
    recording, samples = Path(sys.argv[1]).resolve(), int(sys.argv[2])
    program, source = f"{recording}-program", Path(f"{recording}-program.c")
    chance = random.Random(1)
    functions = [
        function(level, number, chance)
        for level in reversed(range(LEVELS))
        for number in range(FUNCTIONS_IN_LEVEL)
    ]
    source.write_text(PROLOGUE + "".join(functions) + EPILOGUE % (samples * PERIOD_NS, THREADS))
    flags = ["-O1", "-g", "-pthread", "-fno-omit-frame-pointer"]
    subprocess.run(["cc", *flags, "-o", program, source], check=True)
    record = ["perf", "record", "-q", "-N", "-g", "-e", "cpu-clock", "-c", str(PERIOD_NS)]
    subprocess.run([*record, "-o", recording, program], check=True)


if __name__ == "__main__":
    main()
