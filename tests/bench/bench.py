#!/usr/bin/env python3
"""Times trawl beside each installed peer, and says which targets are met. See README here."""
import argparse
import contextlib
import fcntl
import json
import os
import pty
import re
import shutil
import signal
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional

import keys

HERE = Path(__file__).resolve().parent
CARGO = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
# A child's peak memory starts from this process's, so a peer's long output is not kept.
MOST_OUTPUT = 1 << 20


@dataclass
class Peer:
    name: str
    find: Callable[[], Optional[list]]  # The command, less the file; None if not installed.
    faster: float  # How many times faster trawl must be.
    smaller: Optional[float] = None  # How many times less memory it must take.
    screen: Optional[bytes] = None  # For a full-screen peer, timed until it shows this text.
    against: Optional[list] = None  # trawl's command, if not the format's.


@dataclass
class Format:
    name: str
    generator: str  # With any arguments. Given a file and a size, prints what it planted, as JSON.
    command: list  # One that needs the whole index.
    bytes_per_event: Optional[float]  # The most that trawl's peak memory may be.
    peers: list
    share: float = 1  # Of --events, the size to generate.
    recorder: Optional[str] = None  # A program that the generator needs.


def on_path(name, *arguments):
    return lambda: shutil.which(name) and [name, *arguments]


def find_dial9_rust():
    built = HERE.parent.parent / "samples/tokio/target/release"
    program = shutil.which("dial9-analyze") or shutil.which("dial9-analyze", path=built)
    return program and [program]


def find_dial9_javascript():
    def unpacked(version, path):
        return next(CARGO.glob(f"registry/src/*/dial9-viewer-{version}/{path}"), None)

    parts = [
        shutil.which("node"),
        "--max-old-space-size=16384",
        HERE / "dial9_viewer.js",
        unpacked("0.5.7", "skills/dial9-toolkit/scripts/trace_parser.js"),
        unpacked("0.1.0", "ui/trace_analysis.js"),
    ]
    return parts if all(parts) else None


def find_profiler_cli():
    return shutil.which("profiler-cli") and [sys.executable, HERE / "profiler_cli.py"]


def find_flat_perf_report():
    return on_path("perf", *"report --stdio --no-children -g none --no-inline -i".split())()


FORMATS = [
    Format(
        "dial9",
        "tests/bench/make_dial9",
        ["report"],
        20,
        [
            Peer("dial9's Rust analysis", find_dial9_rust, 2),
            Peer("dial9's JavaScript", find_dial9_javascript, 100),
        ],
    ),
    Format(
        "v8-log",
        "tests/bench/make_v8.py",
        ["top"],
        None,
        [Peer("node --prof-process", on_path("node", "--prof-process"), 100, 20)],
        share=0.0123,
        recorder="node",
    ),
    Format(
        "pprof",
        "tests/bench/make_pprof.py",
        ["top"],
        None,
        [Peer("go tool pprof -top", on_path("go", "tool", "pprof", "-top"), 10, 4)],
        share=0.0043,
    ),
    Format(
        "firefox",
        "tests/bench/make_firefox",
        ["top"],
        None,
        [Peer("profiler-cli", find_profiler_cli, 5, 4)],
        share=0.129,
    ),
    Format(
        "cpuprofile",
        "tests/bench/make_profile cpuprofile",
        ["top"],
        None,
        [Peer("profiler-cli", find_profiler_cli, 15, 4)],
        share=0.046,
    ),
    Format("heapprofile", "tests/bench/make_profile heapprofile", ["top"], None, [], share=0.03),
    Format(
        "chrome",
        "tests/bench/make_profile chrome",
        ["top"],
        None,
        [Peer("profiler-cli", find_profiler_cli, 2)],
        share=0.05,
    ),
    Format("speedscope", "tests/bench/make_profile speedscope", ["top"], None, [], share=0.03),
    Format(
        "perf-data",
        "tests/bench/record_perf.py",
        ["top"],
        None,
        [
            Peer("perf report", on_path("perf", "report", "--stdio", "-i"), 50),
            Peer("perf report, flat", find_flat_perf_report, 2, 2, against=["top", "--no-inline"]),
        ],
        share=0.0736,
        recorder="perf",
    ),
    Format(
        "perf-script",
        "tests/bench/make_stacks perf-script",
        ["top"],
        None,
        [Peer("inferno-collapse-perf", on_path("inferno-collapse-perf"), 4, 2)],
        share=0.071,
    ),
    Format(
        "folded",
        "tests/bench/make_stacks folded",
        ["top"],
        None,
        [Peer("flamelens", on_path("flamelens"), 4, 2, screen=b"worker")],
        share=0.028,
    ),
]


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    output: str


def run_once(command):
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read(MOST_OUTPUT)
        while process.stdout.read(MOST_OUTPUT):
            pass
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    output = output.decode(errors="replace")
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, output)


def run_to_screen(command, text):
    """Runs a command on a pseudo-terminal until it has drawn `text`."""
    start = time.perf_counter()
    child, terminal = pty.fork()
    if child == 0:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        os.execvpe(command[0], command, {**os.environ, "TERM": "xterm-256color"})
    drawn = b""
    with contextlib.suppress(OSError):  # It has exited.
        while text not in drawn and (more := os.read(terminal, 1 << 16)):
            drawn += more
    seconds = time.perf_counter() - start
    os.close(terminal)
    os.kill(child, signal.SIGKILL)
    _, status, usage = os.wait4(child, 0)
    if text not in drawn:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, "")


def measure(command, count, screen=None):
    """The median times and the highest peak. A command that takes over ten seconds runs once."""

    def run():
        return run_to_screen(command, screen) if screen else run_once(command)

    runs = [run()]
    while len(runs) < count and runs[0].seconds < 10:
        runs.append(run())
    return Run(
        statistics.median(run.seconds for run in runs),
        statistics.median(run.cpu_seconds for run in runs),
        max(run.peak_bytes for run in runs),
        runs[0].output,
    )


class Verdicts:
    def __init__(self):
        self.met = self.missed = self.unmeasured = 0

    def judge(self, met):
        self.met += met
        self.missed += not met
        return "met" if met else "MISSED"

    def __str__(self):
        return f"{self.met} met, {self.missed} missed, {self.unmeasured} not measured"


def read_totals(trawl, trace):
    """What trawl finds in the file, under the names that generators and peers print."""

    def report(command):
        return json.loads(run_once([trawl, command, "--json", trace]).output)

    info, workers = report("info"), report("workers")
    totals = {name: metric["total"] for name, metric in info["metrics"].items()}
    totals["events"] = sum(info["events"].values())
    for key in "polls", "poll_ns":
        totals[key] = sum(worker[key] for worker in workers)
    return totals


def differences(totals, others):
    return [
        f"{key} is {value:,} against trawl's {totals.get(key, 0):,}"
        for key, value in others.items()
        if totals.get(key, 0) != value
    ]


def print_load(name, run, events, note):
    print(
        f"  {name:24}{run.seconds:8.2f} s{run.cpu_seconds:8.2f} s{run.peak_bytes / 1e6:8.0f} MB"
        f"{run.peak_bytes / events:9.1f}  {note}"
    )


def compare_peer(peer, trace, ours, totals, options, verdicts):
    command = peer.find()
    try:
        theirs = command and options.peers and measure([*command, trace], options.runs, peer.screen)
        why = "skipped" if command else "missing; tests/bench/README says how to install it"
    except subprocess.CalledProcessError as error:
        theirs, why = None, f"failed with status {error.returncode}"
    if not theirs:
        verdicts.unmeasured += 1
        print(f"  {peer.name:24}{why}")
        return
    ratio = theirs.seconds / ours.seconds
    note = f"trawl {ratio:.1f}x faster, target {peer.faster}x: "
    note += verdicts.judge(ratio >= peer.faster)
    if peer.smaller:
        ratio = theirs.peak_bytes / ours.peak_bytes
        note += f"; {ratio:.1f}x smaller, target {peer.smaller}x: "
        note += verdicts.judge(ratio >= peer.smaller)
    print_load(peer.name, theirs, totals["events"], note)
    printed = re.findall(r"^(\w+) (\d+)$", theirs.output, re.MULTILINE)
    for difference in differences(totals, {key: int(value) for key, value in printed}):
        print(f"    its {difference}")


def bench_loading(form, trace, totals, options, verdicts):
    ours = measure([options.trawl, *form.command, trace], options.runs)
    print(f"  {'LOADING':24}{'WALL':>10}{'CPU':>10}{'PEAK':>11}{'B/EVENT':>9}")
    note = ""
    if form.bytes_per_event:
        verdict = verdicts.judge(ours.peak_bytes <= form.bytes_per_event * totals["events"])
        note = f"target {form.bytes_per_event} bytes an event: {verdict}"
    print_load("trawl " + " ".join(form.command), ours, totals["events"], note)
    for peer in form.peers:
        rival = ours
        if peer.against:
            rival = measure([options.trawl, *peer.against, trace], options.runs)
            print_load("trawl " + " ".join(peer.against), rival, totals["events"], "")
        compare_peer(peer, trace, rival, totals, options, verdicts)


def bench_format(form, folder, options, verdicts):
    trace, planted, origin = options.file, {}, options.file
    if not trace and form.recorder and not shutil.which(form.recorder):
        verdicts.unmeasured += len(form.peers)
        print(f"{form.name}: {form.recorder} is missing\n")
        return
    if not trace:
        trace, origin = folder / form.name, "recorded" if form.recorder else "synthetic"
        program, *arguments = form.generator.split()
        size = max(1, round(options.events * form.share))
        tree = HERE.parent.parent if program.endswith(".py") else options.build
        generate = [tree / program, *arguments, trace, str(size)]
        planted = json.loads(run_once(generate).output)
    totals = read_totals(options.trawl, trace)
    wrong = differences(totals, planted)
    if wrong:
        sys.exit(f"bench: trawl misread the {form.name} trace: the planted " + "; ".join(wrong))
    size = trace.stat().st_size
    print(f"{form.name}, {origin}: {totals['events']:,} events, {size / 1e6:.0f} MB\n")
    bench_loading(form, trace, totals, options, verdicts)
    print()
    if totals["polls"]:
        keys.bench(options.build, trace, folder, verdicts)
        print()
    if not options.file:
        trace.unlink()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build tree")
    parser.add_argument("--events", type=int, default=10_000_000, help="the size to generate")
    parser.add_argument("--file", type=Path, help="measure this trace rather than generate one")
    parser.add_argument("--runs", type=int, default=5, help="how often to time each load")
    parser.add_argument("--no-peers", dest="peers", action="store_false", help="time trawl alone")
    parser.add_argument("--format", action="append", help="measure only this format")
    options = parser.parse_args()
    options.build = options.build.resolve()
    options.trawl = options.build / "trawl"
    sys.stdout.reconfigure(line_buffering=True)

    formats = [form for form in FORMATS if not options.format or form.name in options.format]
    verdicts = Verdicts()
    if options.file:
        info = json.loads(run_once([options.trawl, "info", "--json", options.file]).output)
        formats = [form for form in FORMATS if form.name == info["format"]]
    with tempfile.TemporaryDirectory(prefix="bench-", dir=options.build) as folder:
        for form in formats:
            bench_format(form, Path(folder), options, verdicts)
    print(f"Targets: {verdicts}.")


if __name__ == "__main__":
    main()
