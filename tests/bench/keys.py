"""Times each kind of key in the explorer, through the screen tests' driver."""
import math
import os
import string
import subprocess
import time
from dataclasses import dataclass

SIZE = "120x40"
FIRST_FRAME, MOTION, SEARCH, SELECTION = 50, 16, 50, 100  # The targets, in milliseconds.
CURSOR_BYTES, FRAME_BYTES = 300, 8000

# The keys that reach each pane from the first screen.
POINTS, WORKERS, TREE = "", "<C-w>k", "<C-w>j"


@dataclass
class Kind:
    name: str
    setup: str
    keys: list  # Each is timed alone. Of a pair, only the second is timed.
    milliseconds: int
    most_bytes: int = FRAME_BYTES


def back_and_forth(there, back, steps, count=200):
    return ([there] * steps + [back] * steps) * (count // steps // 2)


def typed(lines):
    return [(line, "<Enter>") for line in lines]


KINDS = [
    Kind("points: move", POINTS, back_and_forth("j", "k", 4), MOTION, CURSOR_BYTES),
    Kind("points: scroll", POINTS, back_and_forth("j", "k", 100), MOTION),
    Kind("points: page", POINTS, back_and_forth("<C-f>", "<C-b>", 50), MOTION),
    Kind("workers: move", WORKERS, back_and_forth("l", "h", 50), MOTION, CURSOR_BYTES),
    Kind("workers: next poll", WORKERS + "12+", back_and_forth("w", "b", 100), MOTION),
    Kind("workers: pan", WORKERS + "4+", back_and_forth("zl", "zh", 100), MOTION),
    Kind("workers: zoom", WORKERS + "40l", back_and_forth("+", "-", 20), MOTION),
    Kind("tree: move", TREE + "gg", back_and_forth("j", "k", 4), MOTION, CURSOR_BYTES),
    Kind("tree: scroll", TREE + "zRgg", back_and_forth("j", "k", 100), MOTION),
    Kind("tree: open, close", TREE + "gg", ["za"] * 200, MOTION),
    Kind("tree: open all", TREE, back_and_forth("zR", "zM", 1, 40), MOTION),
    Kind("next pane", POINTS, ["<Tab>"] * 200, MOTION),
    Kind("search", TREE, [(r"<Esc>/\w+_", key) for key in string.ascii_lowercase], SEARCH),
    Kind("go to a point", POINTS, ["]p"] * 40, SELECTION),
    Kind("new range", TREE, typed(f":range {n}ms.." for n in range(1, 41)), SELECTION),
    Kind("new filter", TREE, typed(f":filter<Enter>:filter !_{n}$" for n in range(40)), SELECTION),
    Kind("next metric", TREE, [(f":range {n}ms..<Enter>", "gm") for n in range(1, 21)], SELECTION),
    Kind("undo, redo", POINTS + "]p" * 10, back_and_forth("u", "<C-r>", 10, 40), SELECTION),
]


class Explorer:
    def __init__(self, build, trace, folder):
        self.driver = subprocess.Popen(
            [build / "tests/screen/drive", SIZE, folder / "screen", os.devnull]
            + [build / "trawl", trace],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"},
        )
        self.driver.stdout.readline()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.communicate("send <C-c>:quit<Enter>\nend\n")

    def order(self, order, expected):
        print(order, file=self.driver.stdin, flush=True)
        answer = self.driver.stdout.readline().split()
        if answer[:1] != [expected]:
            raise SystemExit(f"bench: after '{order}' the driver said '{' '.join(answer)}'")
        return answer[1:]

    def press(self, keys):
        """Returns the milliseconds and bytes that the keys took."""
        if isinstance(keys, tuple):
            self.press(keys[0])
            keys = keys[1]
        microseconds, size = self.order(f"keys {keys}", "settled")
        return int(microseconds) / 1000, int(size)


def percentile(values, percent):
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def print_row(name, times, size, targets):
    p50, p99 = percentile(times, 50), percentile(times, 99)
    print(f"  {name:24}{p50:7.1f} ms{p99:7.1f} ms{size:>8}  {targets}")


def time_first_frame(build, trace, folder):
    start = time.perf_counter()
    with Explorer(build, trace, folder) as explorer:
        explorer.order(f"see {trace.name[:20]}", "seen")
        return (time.perf_counter() - start) * 1000


def bench(build, trace, folder, verdicts):
    print(f"  {'KEYS AT ' + SIZE:24}{'P50':>10}{'P99':>10}{'BYTES':>8}")
    times = [time_first_frame(build, trace, folder) for _ in range(5)]
    verdict = verdicts.judge(max(times) <= FIRST_FRAME)
    print_row("first frame", times, "", f"{FIRST_FRAME} ms: {verdict}")
    for kind in KINDS:
        with Explorer(build, trace, folder) as explorer:
            explorer.order("wait", "settled")
            if kind.setup:
                explorer.press(kind.setup)
            times, sizes = zip(*map(explorer.press, kind.keys))
        if percentile(sizes, 50) == 0:
            verdicts.unmeasured += 2
            print(f"  {kind.name:24}not measured: on this trace most of its keys change nothing")
            continue
        quick = verdicts.judge(percentile(times, 99) <= kind.milliseconds)
        brief = verdicts.judge(max(sizes) <= kind.most_bytes)
        targets = f"{kind.milliseconds} ms: {quick}; {kind.most_bytes} bytes: {brief}"
        print_row(kind.name, times, max(sizes), targets)
