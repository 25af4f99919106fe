"""Times every reader, plain and compressed, and every command."""
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from context import Bench
from inputs import SOURCES, Input
from measure import HEADINGS, Command, Failure

DIAL9_RATE = 700  # The aim, in MB/s.
SECONDS = 1  # For repeating a command.
COMPRESSORS = {"gzip": ("gzip -1", ".gz"), "zstd": ("zstd -q", ".zst")}
STACK_COMMANDS = ["report", "info", "top", "tree", "tree --invert"]
STACK_COMMANDS += [f"export --to {form}" for form in ("folded", "pprof", "svg")]
TIME_COMMANDS = ["workers", "tasks", "poi", "explain", "spans", "events"]


def commands_for(trace: Input) -> list[str]:
    return STACK_COMMANDS + (TIME_COMMANDS if trace.info["duration_ns"] else [])


def packings(bench: Bench, trace: Path) -> Iterator[tuple[str, Path, Command]]:
    """Each comes with the command that merely reads it."""
    with ThreadPoolExecutor() as pool:
        paths = pool.map(lambda how: bench.store.compress(trace, *how), COMPRESSORS.values())
    yield "plain", trace, ["dd", f"if={trace}", "of=/dev/null", "bs=128K"]
    for name, path in zip(COMPRESSORS, paths):
        yield name, path, [name, "-t", path]


def time_readers(bench: Bench) -> None:
    for trace in bench.inputs(list(SOURCES)):
        print(f"\n{trace}\n{'':30}{HEADINGS}{'RATE':>12}{'READING':>12}")
        for name, path, read in packings(bench, trace.path):
            run = bench.time_trawl("info", path, SECONDS)
            rate = trace.megabytes / run.seconds
            bare = trace.megabytes / bench.stopwatch.measure(read, SECONDS / 4).seconds
            aim = ""
            if name == "plain" and trace.info["format"] == "dial9":
                aim = f"  {DIAL9_RATE} MB/s: {bench.verdicts.judge(rate >= DIAL9_RATE)}"
            print(f"  {name:28}{run}{rate:7.0f} MB/s{bare:7.0f} MB/s{aim}")


def time_commands(bench: Bench) -> None:
    formats = list(SOURCES) if bench.full else ["dial9", "v8-log", "perf-data"]
    for trace in bench.inputs(formats):
        print(f"\n{trace}\n{'':30}{HEADINGS}")
        for command in commands_for(trace):
            try:
                print(f"  {command:28}{bench.time_trawl(command, trace.path, SECONDS)}")
            except Failure as failure:
                bench.skip(command, failure)
