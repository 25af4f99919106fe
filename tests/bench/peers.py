"""Times trawl beside each installed peer on the same file, and compares their totals."""
import json
import os
import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from context import Bench
from inputs import HERE, SOURCES, Input, Totals, differences
from measure import HEADINGS, Command, Failure, Run

CARGO = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
BYTES_PER_EVENT = 20  # Of a dial9 trace, at the peak.
SECONDS = 5  # For repeating a command.
FLAMELENS_TOTAL = r"\[(?P<weight>\d+) +samples"


@dataclass
class Peer:
    name: str
    command: Command | None  # Less the file; None if it is not installed.
    read_totals: Callable[[Path], Totals]  # From its output.
    faster: float  # How many times faster trawl must be.
    smaller: float = 0  # How many times less memory it must take.
    screen: str = ""  # A full-screen peer is timed until it shows this pattern.
    against: str = ""  # trawl's command, if not the usual one.
    loss: str = ""  # Why its totals are not comparable, if they are not.


def on_path(line: str) -> Command | None:
    return line.split() if shutil.which(line.split()[0]) else None


def dial9_javascript() -> Command | None:
    def unpacked(version: str, path: str) -> Path | None:
        return next(CARGO.glob(f"registry/src/*/dial9-viewer-{version}/{path}"), None)

    parser = unpacked("0.5.7", "skills/dial9-toolkit/scripts/trace_parser.js")
    analysis = unpacked("0.1.0", "ui/trace_analysis.js")
    if not (shutil.which("node") and parser and analysis):
        return None
    return ["node", "--max-old-space-size=16384", HERE / "dial9_viewer.js", parser, analysis]


def profiler_cli(faster: float, smaller: float = 0, loss: str = "") -> Peer:
    command = on_path("profiler-cli") and [sys.executable, HERE / "profiler_cli.py"]
    return Peer("profiler-cli", command, profiler_cli_totals, faster, smaller, loss=loss)


def head(output: Path) -> str:
    with output.open(errors="replace") as text:
        return text.read(1 << 20)


def named_lines(output: Path) -> Totals:
    return {key: int(value) for key, value in re.findall(r"(?m)^(\w+) (\d+)$", head(output))}


def matching(pattern: str) -> Callable[[Path], Totals]:
    def read(output: Path) -> Totals:
        match = re.search(pattern, head(output))
        return {key: int(value) for key, value in match.groupdict().items()} if match else {}

    return read


def folded_totals(output: Path) -> Totals:
    with output.open("rb") as lines:
        return {"weight": sum(int(line.rpartition(b" ")[2]) for line in lines)}


def pprof_totals(output: Path) -> Totals:
    match = re.search(r"(?s)Type: (\w+).* of (\d+) total", head(output))
    return {match[1]: int(match[2])} if match else {}


def profiler_cli_totals(output: Path) -> Totals:
    """It prints no total, but a function's samples and its share of its thread's."""
    rows = json.loads(head(output))["functions"]
    return {"thread": round(100 * row["totalSamples"] / row["totalPercentage"]) for row in rows[:1]}


PERF_TOTALS = matching(r"# Event count \(approx.\): (?P<weight>\d+)")
PERF_FLAT = "perf report --stdio --no-children -g none --no-inline -i"
V8_TOTALS = matching(r"\((?P<cpu>\d+) ticks,")
PEERS = {
    "dial9": [
        Peer("dial9's Rust analysis", on_path("dial9-analyze"), named_lines, 2),
        Peer("dial9's JavaScript", dial9_javascript(), named_lines, 100),
    ],
    "v8-log": [Peer("node --prof-process", on_path("node --prof-process"), V8_TOTALS, 100, 20)],
    "perf-data": [
        Peer("perf report", on_path("perf report --stdio -i"), PERF_TOTALS, 50),
        Peer("perf report, flat", on_path(PERF_FLAT), PERF_TOTALS, 2, 2, against="top --no-inline"),
    ],
    "perf-script": [
        Peer("inferno-collapse-perf", on_path("inferno-collapse-perf"), folded_totals, 4, 2)
    ],
    "folded": [
        Peer("flamelens", on_path("flamelens"), matching(FLAMELENS_TOTAL), 4, 2, FLAMELENS_TOTAL)
    ],
    "pprof": [
        Peer("go tool pprof", on_path("go tool pprof -top -sample_index=0"), pprof_totals, 10, 4)
    ],
    "firefox": [profiler_cli(5, 4)],
    "cpuprofile": [profiler_cli(15, 4, "it drops samples within 0.5 ms of the last")],
    "chrome": [profiler_cli(2)],
}


def judge_ratio(bench: Bench, ratio: float, word: str, target: float) -> str:
    verdict = f", target {target}x: {bench.verdicts.judge(ratio >= target)}" if target else ""
    return f"{ratio:.1f}x {word}{verdict}"


def judge_totals(bench: Bench, peer: Peer, ours: Totals) -> str:
    theirs = peer.read_totals(bench.stopwatch.output)
    if not theirs:
        return "it prints no total to compare"
    wrong = differences(ours, theirs)
    if wrong and peer.loss:
        return f"totals not judged, as {peer.loss}; its {wrong}"
    verdict = bench.verdicts.judge(not wrong)
    return f"equal totals ({', '.join(theirs)}): {verdict}" + (wrong and f"; its {wrong}")


def compare(bench: Bench, peer: Peer, trace: Input, ours: Run) -> None:
    if not peer.command:
        bench.skip(peer.name, "missing; tests/bench/README says how to install it")
        return
    if peer.against:
        ours = bench.time_trawl(peer.against, trace.path, SECONDS)
        print(f"  {'trawl ' + peer.against:28}{ours}")
    try:
        theirs = bench.stopwatch.measure([*peer.command, trace.path], SECONDS, peer.screen)
    except Failure as failure:
        bench.skip(peer.name, failure)
        return
    print(f"  {peer.name:28}{theirs}")
    faster = judge_ratio(bench, theirs.seconds / ours.seconds, "faster", peer.faster)
    smaller = judge_ratio(bench, theirs.peak_bytes / ours.peak_bytes, "smaller", peer.smaller)
    print(f"    trawl is {faster}; {smaller}")
    print(f"    {judge_totals(bench, peer, trace.totals)}")


def time_peers(bench: Bench) -> None:
    for trace in bench.inputs([name for name in SOURCES if name in PEERS]):
        print(f"\n{trace}\n{'':30}{HEADINGS}")
        ours = bench.time_trawl(trace.command, trace.path, SECONDS)
        print(f"  {'trawl ' + trace.command:28}{ours}")
        if trace.info["format"] == "dial9":
            share = ours.peak_bytes / trace.totals["events"]
            verdict = bench.verdicts.judge(share <= BYTES_PER_EVENT)
            print(f"    {share:.1f} bytes an event, target {BYTES_PER_EVENT}: {verdict}")
        for peer in PEERS.get(trace.info["format"], []):
            compare(bench, peer, trace, ours)
