"""Judges how time and memory grow with the input, in each shape, and what a slice of it costs."""
from itertools import chain, pairwise

from context import Bench
from inputs import Input
from loading import commands_for
from measure import HEADINGS, Failure
from shapes import format_series, shape_series

MOST_TIME, MOST_MEMORY = 12, 10  # For ten times the input.
SECONDS = 0.5  # For repeating a command.
SLICE, SLICE_BUDGET = 100, 4  # A hundredth of the time must open in a quarter of the memory.


def judge_growth(bench: Bench, command: str, traces: list[Input]) -> None:
    runs = [bench.time_trawl(command, trace.path, SECONDS) for trace in traces]
    times = [large.seconds / small.seconds for small, large in pairwise(runs)]
    peaks = [large.peak_bytes / small.peak_bytes for small, large in pairwise(runs)]
    print(
        f"  {command:20}"
        + "".join(f"{run.seconds:8.3f}" for run in runs)
        + f" s{max(times):6.1f}x {bench.verdicts.judge(max(times) <= MOST_TIME):6}"
        + "".join(f"{run.peak_bytes / 1e6:6.0f}" for run in runs)
        + f" MB{max(peaks):6.1f}x {bench.verdicts.judge(max(peaks) <= MOST_MEMORY)}"
    )


def time_growth(bench: Bench) -> None:
    print(f"\nTen times the input may cost {MOST_TIME}x the time and {MOST_MEMORY}x the memory.")
    for name, sources in chain(shape_series(bench), format_series(bench)):
        try:
            traces = [bench.store.get(source) for source in sources]
        except Failure as failure:
            bench.skip(name, failure)
            continue
        print("", *traces, sep="\n")
        for command in commands_for(traces[-1]) if bench.full else [traces[-1].command]:
            try:
                judge_growth(bench, command, traces)
            except Failure as failure:
                bench.skip(command, failure)


def judge_slice(bench: Bench, trace: Input) -> None:
    print(f"\n{trace}\n{'':30}{HEADINGS}")
    whole = bench.time_trawl(trace.command, trace.path, SECONDS)
    print(f"  {'the whole':28}{whole}")
    length = trace.info["duration_ns"] // SLICE
    start = length * SLICE // 2
    # A trace that fits easily is kept whole, so the budget is one that it does not fit.
    budget = whole.peak_bytes // 2
    command = f"{trace.command} --range {start}ns..{start + length}ns --max-memory {budget}"
    part = bench.time_trawl(command, trace.path, SECONDS)
    verdict = bench.verdicts.judge(part.peak_bytes * SLICE_BUDGET <= whole.peak_bytes)
    print(f"  {f'--range of 1/{SLICE}':28}{part}  1/{SLICE_BUDGET} of the memory: {verdict}")


def time_slices(bench: Bench) -> None:
    if bench.file:
        judge_slice(bench, bench.store.read(bench.file, "given"))
        return
    for name, sources in shape_series(bench):
        if name in ("dial9", "one-task") or (bench.full and name in ("samples", "files")):
            judge_slice(bench, bench.store.get(sources[-1]))
