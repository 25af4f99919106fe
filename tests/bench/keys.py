#!/usr/bin/env python3
"""Times each kind of key in each view of the explorer, through the screen tests' driver."""
import argparse
import ctypes
import itertools
import math
import os
import re
import string
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

SIZE = "120x40"
FIRST_FRAME, MOTION, SEARCH, SELECTION = 50, 16, 50, 100  # The targets, in milliseconds.
CURSOR_BYTES, FRAME_BYTES = 300, 8000
ROW_SECONDS, FEWEST_KEYS = 0.5, 3  # A row of slow keys is cut short.
DRIVER_PATIENCE = 60  # In seconds. A slower key is stopped, and counts as this.

TIMELINES = ["Workers", "Threads"]
STACK_VIEWS = ["Tree", "Functions", "Calls", "Flame", "Chart", "Source", "Disassembly"]
LISTS = ["Deopts", "ICs", "Code", "Maps", "Map list", "Tasks", "Spans", "Events"]
RESET = "<Esc>'a<Esc>"  # Mark a is the first screen.

Keys = str | tuple[str, str]  # Of a pair, only the second is timed.
fresh = itertools.count(1)  # Makes each selection a new one, which the cache cannot answer.


@dataclass
class Kind:
    name: str
    keys: Iterable[Keys]  # Each is timed alone.
    milliseconds: int = MOTION
    most_bytes: int = FRAME_BYTES
    setup: str = ""
    cleanup: str = ""
    needs_time: bool = False


class Cost(NamedTuple):
    milliseconds: float
    cpu_milliseconds: float
    size: int


def back_and_forth(there: str, back: str, steps: int, count: int = 200) -> list[str]:
    return ([there] * steps + [back] * steps) * (count // steps // 2)


def anew(before: str, timed: str = "<Enter>") -> Iterator[Keys]:
    """Both have a number for {} that has not been used before."""
    for number in itertools.islice(fresh, 20):
        yield before.format(number), timed.format(number)


def new_range() -> Kind:
    return Kind("new range", anew(":range {}0us.."), SELECTION, needs_time=True)


def motions() -> list[Kind]:
    return [
        Kind("move", back_and_forth("j", "k", 2, 100), most_bytes=CURSOR_BYTES, setup="gg"),
        Kind("scroll", back_and_forth("j", "k", 50, 100)),
        Kind("page", back_and_forth("<C-f>", "<C-b>", 50, 100)),
        Kind("last, first", back_and_forth("G", "gg", 1, 10)),
    ]


def searches() -> list[Kind]:
    patterns = [(r"<Esc>/\w+_", key) for key in string.ascii_lowercase]
    return [
        Kind("search", patterns, SEARCH),
        Kind("next hit", ["n"] * 40, setup="/e<Enter>"),
    ]


def details() -> Kind:
    return Kind("details", [("<Esc>j", "K")] * 10, SELECTION, setup="gg")


def travels() -> list[Kind]:
    return [
        Kind("pan", back_and_forth("zl", "zh", 50, 100), setup="4+"),
        Kind("zoom", back_and_forth("+", "-", 20, 80), setup="40l"),
    ]


def timeline_kinds() -> list[Kind]:
    return [
        Kind("move", back_and_forth("l", "h", 50, 100), most_bytes=CURSOR_BYTES),
        Kind("lane", back_and_forth("j", "k", 25, 100)),
        Kind("next poll", back_and_forth("w", "b", 50, 100), setup="j12+"),
        *travels(),
        *searches(),
        Kind("keep", anew("&<Enter>&!_{}$"), SELECTION),
        Kind("next pane", ["<Tab>"] * 30),
    ]


def point_kinds() -> list[Kind]:
    return [
        *motions(),
        *searches(),
        details(),
        Kind("go to a point", ["]p"] * 20, SELECTION, setup="gg"),
        Kind("undo, redo", back_and_forth("u", "<C-r>", 5, 20), SELECTION, setup="gg" + "]p" * 5),
        new_range(),
        Kind("keep", anew("&<Enter>&!_{}$"), SELECTION),
        Kind("next order", ["s"] * 6, SELECTION),
    ]


def stack_kinds(view: str) -> list[Kind]:
    unfiltered = ":filter<Enter>:filter !_{}$"
    kinds = [*motions(), *searches(), details(), new_range()]
    kinds.append(Kind("new filter", anew(unfiltered), SELECTION))
    if view == "Chart":
        kinds += travels()
    if view in ("Calls", "Flame"):
        kinds.append(Kind("left, right", back_and_forth("l", "h", 10, 40), setup="ggjj"))
    if view == "Functions":
        kinds.append(Kind("next order", ["s"] * 6, SELECTION))
    if view in ("Tree", "Flame"):
        kinds.append(Kind("invert", anew(RESET + unfiltered + "<Enter>", "i"), SELECTION))
    if view == "Tree":
        kinds += [
            Kind("open, close", ["za"] * 100, setup="gg"),
            Kind("open all", back_and_forth("zR", "zM", 1, 20), cleanup="zM"),
            Kind("scroll, all open", back_and_forth("j", "k", 50), setup="zRgg", cleanup="zM"),
            Kind("merge", ["tm"] * 10, SELECTION),
            Kind("focus", [(f"{RESET}gge{n}k", "tf") for n in range(1, 9)], SELECTION),
            Kind("next metric", anew(unfiltered + "<Enter>", "gm"), SELECTION),
        ]
    if view in ("Tree", "Functions", "Flame"):
        kinds.append(Kind("diff", anew(":base {}0us.."), SELECTION, needs_time=True))
    return kinds


def list_kinds() -> list[Kind]:
    return [
        *motions(),
        *searches(),
        details(),
        new_range(),
        Kind("keep", anew("&<Enter>&!_{}$"), SELECTION),
        Kind("next order", ["s"] * 6, SELECTION),
        Kind("go in", [(f"{RESET}{n}G", "<Enter>") for n in range(1, 5)], SELECTION),
    ]


def all_kinds() -> dict[str, list[Kind]]:
    return {
        **{view: timeline_kinds() for view in TIMELINES},
        "Points": point_kinds(),
        **{view: stack_kinds(view) for view in STACK_VIEWS},
        **{view: list_kinds() for view in LISTS},
    }


class Explorer:
    def __init__(self, build: Path, trace: Path, folder: Path) -> None:
        self.screen = folder / "screen"
        self.driver = subprocess.Popen(
            [build / "tests/screen/drive", SIZE, self.screen, os.devnull, build / "trawl", trace],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"},
        )
        self.driver.stdout.readline()
        driver = self.driver.pid
        self.pid = int(Path(f"/proc/{driver}/task/{driver}/children").read_text())
        self.clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self.pid, ctypes.byref(self.clock))

    def __enter__(self) -> "Explorer":
        return self

    def __exit__(self, *_: object) -> None:
        self.driver.communicate("")

    def order(self, order: str, expected: str) -> list[str]:
        print(order, file=self.driver.stdin, flush=True)
        answer = self.driver.stdout.readline().split()
        if answer == ["timeout"] and order.startswith("keys"):
            self.order("keys <C-c>", "settled")
            return [str(DRIVER_PATIENCE * 1_000_000), "1"]
        if answer[:1] != [expected]:
            raise SystemExit(f"bench: after '{order}' the driver said '{' '.join(answer)}'")
        return answer[1:]

    def press(self, keys: Keys) -> Cost:
        if isinstance(keys, tuple):
            self.press(keys[0])
            keys = keys[1]
        before = time.clock_gettime(self.clock.value)
        microseconds, size = self.order(f"keys {keys}", "settled")
        cpu = time.clock_gettime(self.clock.value) - before
        return Cost(int(microseconds) / 1000, cpu * 1000, int(size))

    def show(self, view: str) -> Cost | None:
        """Goes back to the first selection, and to a view if the trace has it."""
        cost = self.press((f"{RESET}:view {view}", "<Enter>"))
        return None if "this trace's views are" in self.screen.read_text() else cost

    def status(self, field: str, files: str = "status") -> int:
        texts = (path.read_text() for path in Path(f"/proc/{self.pid}").glob(files))
        return sum(int(value) for text in texts for value in re.findall(field + r":\s*(\d+)", text))


def percentile(values: list[float], percent: int) -> float:
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def print_row(name: str, costs: list[Cost], targets: str) -> None:
    times, cpu_times, sizes = zip(*costs)
    figures = percentile(times, 50), percentile(times, 99), percentile(cpu_times, 99)
    columns = "".join(f"{figure:7.1f} ms" for figure in figures)
    print(f"  {name:28}{columns}{max(sizes):8}  {targets}")


def judge_row(name: str, costs: list[Cost], kind: Kind, verdicts: Any) -> None:
    times, _, sizes = zip(*costs)
    if max(sizes) == 0:  # Such as a motion in a list of one row.
        return
    quick = verdicts.judge(percentile(times, 99) <= kind.milliseconds)
    brief = verdicts.judge(max(sizes) <= kind.most_bytes)
    print_row(name, costs, f"{kind.milliseconds} ms: {quick}; {kind.most_bytes} bytes: {brief}")


def time_first_frame(build: Path, trace: Path, folder: Path) -> Cost:
    start = time.perf_counter()
    with Explorer(build, trace, folder) as explorer:
        explorer.order(f"see {trace.name[:20]}", "seen")
        cpu = time.clock_gettime(explorer.clock.value)
        return Cost((time.perf_counter() - start) * 1000, cpu * 1000, 0)


def time_kind(explorer: Explorer, kind: Kind) -> list[Cost]:
    costs = []
    explorer.press(kind.setup)
    start = time.perf_counter()
    for keys in kind.keys:
        costs.append(explorer.press(keys))
        if time.perf_counter() > start + ROW_SECONDS * (1 if len(costs) >= FEWEST_KEYS else 4):
            break
    explorer.press(kind.cleanup)
    return costs


def time_views(explorer: Explorer, only: str, verdicts: Any) -> None:
    has_time = any(explorer.show(view) for view in TIMELINES)
    for view, kinds in all_kinds().items():
        rows = [(f"{view}: {kind.name}", kind) for kind in kinds if has_time or not kind.needs_time]
        rows = [(name, kind) for name, kind in rows if re.search(only, name)]
        opening = explorer.show(view) if rows else None
        if not opening:
            continue
        judge_row(f"{view}: open", [opening], Kind("open", [], SELECTION), verdicts)
        for name, kind in rows:
            explorer.show(view)
            judge_row(name, time_kind(explorer, kind), kind, verdicts)


def watch_idle(explorer: Explorer, verdicts: Any) -> None:
    """A program that is never woken sends nothing."""
    explorer.press(RESET)
    time.sleep(0.2)
    before = explorer.status("ctxt_switches", "task/*/status")
    time.sleep(1)
    wakes = explorer.status("ctxt_switches", "task/*/status") - before
    print(f"  idle for a second: {wakes} wake-ups; none: {verdicts.judge(wakes == 0)}")


def bench(build: Path, trace: Path, folder: Path, verdicts: Any, only: str = "") -> None:
    print(f"  {'KEYS AT ' + SIZE:28}{'P50':>10}{'P99':>10}{'CPU P99':>10}{'BYTES':>8}")
    costs = [time_first_frame(build, trace, folder) for _ in range(5)]
    verdict = verdicts.judge(max(costs).milliseconds <= FIRST_FRAME)
    print_row("first frame", costs, f"{FIRST_FRAME} ms: {verdict}")
    with Explorer(build, trace, folder) as explorer:
        explorer.order("wait", "settled")
        explorer.press("ma")
        loaded = explorer.status("VmRSS") >> 10
        time_views(explorer, only, verdicts)
        watch_idle(explorer, verdicts)
        print(f"  memory: {loaded} MiB at first, {explorer.status('VmHWM') >> 10} MiB at the peak")


def main() -> None:
    from bench import Verdicts

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build tree")
    parser.add_argument("trace", type=Path)
    parser.add_argument("rows", nargs="?", default="", help="a pattern for the rows to time")
    options = parser.parse_args()
    verdicts = Verdicts()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder  # Not the user's settings.
        bench(options.build.resolve(), options.trace, Path(folder), verdicts, options.rows)
    print(f"Targets: {verdicts}.")


if __name__ == "__main__":
    main()
