"""Runs a command, and takes its time and peak memory."""
import contextlib
import os
import pty
import re
import resource
import statistics
import subprocess
import termios
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
HEADINGS = f"{'WALL':>11}{'CPU':>11}{'PEAK':>11}"
ESCAPE = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]")


class Failure(Exception):
    """A command could not be run, or did not succeed."""


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:9.3f} s{self.cpu_seconds:9.3f} s{self.peak_bytes / 1e6:8.0f} MB"


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Stopwatch:
    def __init__(self, folder: Path, most_runs: int) -> None:
        self.most_runs = most_runs
        self.output = folder / "output"  # What the last command printed or drew.
        self.errors, self.peak = folder / "errors", folder / "peak"

    def measure(self, command: Command, seconds: float, screen: str = "") -> Run:
        """The median times and highest peak, of as many runs as begin within `seconds`.

        With `screen`, the command is timed on a terminal until it has drawn that pattern."""
        runs = [self.run(command, screen)]
        while len(runs) < self.most_runs and sum(run.seconds for run in runs) < seconds:
            runs.append(self.run(command, screen))
        return Run(
            statistics.median(run.seconds for run in runs),
            statistics.median(run.cpu_seconds for run in runs),
            max(run.peak_bytes for run in runs),
        )

    def run(self, command: Command, screen: str) -> Run:
        # A process's peak starts from its parent's size, so the parent is time(1), not Python.
        timed = ["time", "--format=%M", f"--output={self.peak}", *command]
        before = children_cpu_seconds()
        seconds = self.run_to_screen(timed, screen) if screen else self.run_to_exit(timed)
        kibibytes = int(self.peak.read_text().split()[-1])
        return Run(seconds, children_cpu_seconds() - before, kibibytes * 1024)

    def run_to_exit(self, command: Command) -> float:
        with self.output.open("wb") as output, self.errors.open("wb") as errors:
            start = time.perf_counter()
            status = subprocess.call(command, stdout=output, stderr=errors)
            seconds = time.perf_counter() - start
        if status:
            message = self.errors.read_text(errors="replace").partition("\n")[0]
            raise Failure(f"failed with status {status}: {message}")
        return seconds

    def run_to_screen(self, command: Command, pattern: str) -> float:
        start = time.perf_counter()
        child, terminal = pty.fork()
        if child == 0:
            termios.tcsetwinsize(0, (40, 120))
            os.execvpe(command[0], list(command), {**os.environ, "TERM": "xterm-256color"})
        drawn, seconds = "", 0.0
        with contextlib.suppress(OSError):  # It has exited.
            while more := os.read(terminal, 1 << 16):
                drawn += more.decode(errors="replace")
                if not seconds and re.search(pattern, ESCAPE.sub(" ", drawn)):
                    seconds = time.perf_counter() - start
                    os.write(terminal, b"q")
        os.waitpid(child, 0)
        os.close(terminal)
        self.output.write_text(ESCAPE.sub(" ", drawn))
        if not seconds:
            raise Failure("exited before its first screen")
        return seconds
