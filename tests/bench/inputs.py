"""What is measured, and how each file is recorded or generated."""
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from measure import Failure

HERE = Path(__file__).resolve().parent
Totals = dict[str, int]


@dataclass
class Source:
    name: str
    size: int
    # For the shell, with $file, $size and $parent. It may print the totals it knows, as JSON.
    recipe: str
    needs: list[str] = field(default_factory=list)  # The recorders. With none, it is synthetic.
    parent: "Source | None" = None  # What it is converted from, at the same size.

    def scaled(self, scale: float) -> "Source":
        return replace(self, size=max(1, round(self.size * scale)))


PERF = Source("perf-data", 736_000, 'record_perf.py "$file" $size', ["perf", "cc"])
PERF_SCRIPT = Source(
    "perf-script-recorded", PERF.size, 'perf script --no-inline -i "$parent" >"$file"',
    PERF.needs, PERF,
)  # fmt: skip
FOLDED = Source(
    "folded-recorded", PERF.size, 'inferno-collapse-perf "$parent" >"$file"',
    [*PERF.needs, "inferno-collapse-perf"], PERF_SCRIPT,
)  # fmt: skip


def generated(name: str, size: int, generator: str) -> Source:
    return Source(name, size, f'{generator} "$file" $size')


# For each format, a real recording and then its synthetic stand-in.
SOURCES = {
    "dial9": [
        Source("dial9-recorded", 10_000_000, 'record_dial9.sh "$file" $size', ["shop"]),
        generated("dial9", 10_000_000, "make_dial9"),
    ],
    "v8-log": [Source("v8-log", 123_000, 'make_v8.py "$file" $size', ["node"])],
    "perf-data": [PERF],
    "perf-script": [PERF_SCRIPT, generated("perf-script", 710_000, "make_stacks perf-script")],
    "folded": [FOLDED, generated("folded", 280_000, "make_stacks folded")],
    "pprof": [
        Source("pprof-recorded", 43_000, 'record_pprof.py "$file" $size', ["go"]),
        generated("pprof", 43_000, "make_pprof.py"),
    ],
    "firefox": [generated("firefox", 1_290_000, "make_firefox")],
    "cpuprofile": [
        Source("cpuprofile-recorded", 80_000, 'make_v8.py "$file" $size --cpu-prof', ["node"]),
        generated("cpuprofile", 460_000, "make_profile cpuprofile"),
    ],
    "heapprofile": [generated("heapprofile", 300_000, "make_profile heapprofile")],
    "chrome": [generated("chrome", 500_000, "make_profile chrome")],
    "speedscope": [generated("speedscope", 300_000, "make_profile speedscope")],
}


@dataclass
class Input:
    path: Path
    origin: str
    info: dict[str, Any]  # From trawl info.
    totals: Totals  # What trawl finds, under the names that generators and peers use.

    @property
    def command(self) -> str:
        """The one that the targets are for, which needs the whole index."""
        return "report" if self.info["format"] == "dial9" else "top"

    @property
    def megabytes(self) -> float:
        files = self.path.iterdir() if self.path.is_dir() else [self.path]
        return sum(file.stat().st_size for file in files) / 1e6

    def __str__(self) -> str:
        size = f"{self.totals['events']:,} events, {self.megabytes:.0f} MB"
        return f"{self.path.name} ({self.origin}): {size}"


def differences(totals: Totals, others: Totals) -> str:
    return "; ".join(
        f"{key} is {value:,} against trawl's {totals.get(key, 0):,}"
        for key, value in others.items()
        if totals.get(key, 0) != value
    )


def abbreviate(count: int) -> str:
    for suffix, unit in ("M", 1_000_000), ("k", 1000):
        if count % unit == 0:
            return f"{count // unit}{suffix}"
    return str(count)


class Store:
    """A folder of inputs, each made when it is first wanted."""

    def __init__(self, build: Path, folder: Path) -> None:
        self.trawl, self.folder = build / "trawl", folder
        self.search_path = f"{build}/tests/bench:{HERE}:{os.environ['PATH']}"
        self.inputs: dict[Path, Input] = {}

    def get(self, source: Source) -> Input:
        return self.read(self.make(source), "recorded" if source.needs else "synthetic")

    def place(self, source: Source) -> Path:
        """At the size of the targets, a file may go by the source's name alone."""
        bare = self.folder / source.name
        if bare.exists() and any(source in sources for sources in SOURCES.values()):
            return bare
        return self.folder / f"{source.name}-{abbreviate(source.size)}"

    def make(self, source: Source) -> Path:
        path = self.place(source)
        if not path.exists():
            for program in source.needs:
                if not shutil.which(program):
                    raise Failure(f"cannot be recorded: {program} is missing")
            parent = source.parent and self.make(replace(source.parent, size=source.size))
            planted = self.cook(source.recipe, path, size=source.size, parent=parent)
            Path(f"{path}.planted").write_bytes(planted or b"{}")
        return path

    def compress(self, trace: Path, compressor: str, suffix: str) -> Path:
        path = self.folder / (trace.name + suffix)
        if not path.exists() or path.stat().st_mtime < trace.stat().st_mtime:
            self.cook(f'{compressor} <"$parent" >"$file"', path, parent=trace)
        return path

    def cook(self, recipe: str, path: Path, **variables: object) -> bytes:
        """Leaves no half-made file for a later run to use."""
        variables.update(file=path, PATH=self.search_path)
        words = {name: str(value) for name, value in variables.items()}
        try:
            return subprocess.check_output(recipe, shell=True, env={**os.environ, **words})
        except BaseException as error:
            shutil.rmtree(path, ignore_errors=True)
            path.unlink(missing_ok=True)
            if isinstance(error, subprocess.CalledProcessError):
                raise Failure(f"making {path.name} failed with status {error.returncode}") from None
            raise

    def ask(self, command: str, path: Path) -> Any:
        answer = subprocess.run([self.trawl, command, "--json", path], capture_output=True)
        if answer.returncode:
            sys.exit(answer.stderr.decode(errors="replace"))
        return json.loads(answer.stdout)

    def read(self, path: Path, origin: str) -> Input:
        """Stops the benchmark unless trawl finds what was planted."""
        if path not in self.inputs:
            info = self.ask("info", path)
            self.inputs[path] = Input(path, origin, info, self.read_totals(path, info))
        planted = Path(f"{path}.planted")
        if planted.exists():
            if wrong := differences(self.inputs[path].totals, json.loads(planted.read_text())):
                sys.exit(f"bench: trawl misread {path}: the planted {wrong}")
        return self.inputs[path]

    def read_totals(self, path: Path, info: dict[str, Any]) -> Totals:
        totals = {name: metric["total"] for name, metric in info["metrics"].items()}
        weight = next(iter(totals.values()), 0)
        threads = info["labels"].get("thread", {}).values()
        totals.update(weight=weight, thread=max(threads, default=weight))
        totals["events"] = sum(info["events"].values())
        if info["format"] == "dial9":
            workers = self.ask("workers", path)
            # The peers count a poll when it starts.
            totals["polls"] = sum(row["polls"] + row["unfinished_polls"] for row in workers)
            totals["poll_ns"] = sum(row["poll_ns"] for row in workers)
        return totals
