#!/usr/bin/env python3
"""Times trawl beside each installed peer, and says which targets are met. See README here."""
import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import keys
from context import Bench
from growth import time_growth, time_slices
from inputs import Input, Store
from loading import time_commands, time_readers
from measure import Stopwatch
from peers import time_peers
from shapes import shape_series
from verdicts import Verdicts

FEW_KEYS = r"^(Workers|Threads|Tree).* (move|zoom|search|new filter)$"


def time_keys_on(bench: Bench, trace: Input, rows: str = "") -> None:
    print(f"\n{trace}")
    keys.bench(bench.build, trace.path, bench.scratch, bench.verdicts, rows)


def time_keys(bench: Bench) -> None:
    if bench.file:
        time_keys_on(bench, bench.store.read(bench.file, "given"))
        return
    for name, sources in shape_series(bench):
        rows = "" if bench.full or name == "dial9" else FEW_KEYS
        for source in sources if bench.full else sources[-1:]:
            time_keys_on(bench, bench.store.get(source), rows)
    if bench.full:
        for trace in bench.inputs(["v8-log", "perf-data"]):  # These have views of their own.
            time_keys_on(bench, trace)


PARTS = {
    "peers": time_peers,
    "readers": time_readers,
    "commands": time_commands,
    "growth": time_growth,
    "range": time_slices,
    "keys": time_keys,
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("build", type=Path, help="the build tree")
    add("parts", nargs="*", metavar="part", help=f"of {', '.join(PARTS)}; by default all")
    add("--only", default=".*", metavar="REGEX", help="only the formats and shapes so named")
    add("--full", action="store_true", help="shapes at full size, with every command and key")
    add("--scale", type=float, default=1, help="multiply every size by this")
    add("--synthetic", action="store_true", help="use stand-ins even where a recorder is installed")
    add("--inputs", type=Path, metavar="DIR", help="keep inputs here, and use those that are there")
    add("--file", type=Path, help="measure this trace instead")
    add("--runs", type=int, default=5, help="the most times to run a command")
    options = parser.parse_intermixed_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {unknown.pop()}")
    if options.file and "growth" in options.parts:
        parser.error("growth cannot be judged on one file")
    return options


def main() -> None:
    options = parse_options()
    build = options.build.resolve()
    parts = options.parts or [part for part in PARTS if part != "growth" or not options.file]
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=build) as name:
        scratch = Path(name)
        os.environ["XDG_CONFIG_HOME"] = name  # Not the user's settings.
        inputs = (options.inputs or scratch).resolve()
        inputs.mkdir(exist_ok=True)
        bench = Bench(
            build, scratch, Store(build, inputs), Stopwatch(scratch, options.runs),
            Verdicts(), options.only, options.scale, options.full, options.synthetic, options.file,
        )  # fmt: skip
        for part in parts:
            start = time.perf_counter()
            print(f"{part.upper()}\n{'=' * len(part)}")
            PARTS[part](bench)
            print(f"\nThat took {time.perf_counter() - start:.0f} s.\n")
    print(f"Targets: {bench.verdicts}.")


if __name__ == "__main__":
    main()
