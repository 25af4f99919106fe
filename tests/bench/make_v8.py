#!/usr/bin/env python3
"""make_v8.py FILE TICKS [--cpu-prof]: records Node for about that many ticks.

FILE is a log of everything but the listings, or with --cpu-prof a cpuprofile.

The workload is made up, in the likeness of a compiler: thousands of functions visit a deep tree
whose nodes have many shapes. The recording is V8's own.
"""
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator

FUNCTIONS, SHAPES, PROPERTIES, FILES = 6000, 150, 30, 40
INTERVAL = 200  # In microseconds.
FLAGS = f"--prof --prof-sampling-interval={INTERVAL} --log-deopt --log-ic --log-maps"
DRIVER = """
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
function grow(depth) {
  const node = new shapes[random(shapes.length)](random(9) ? depth : depth + 0.5);
  node.kind = random(1 + random(1 + random(visitors.length)));
  node.weight = depth;
  node.children = [];
  for (let count = depth < 70 ? 1 + (random(14) === 0) : 0; count > 0; count--)
    node.children.push(grow(depth + 1));
  return node;
}
while (!require('fs').existsSync('stop')) {
  const tree = grow(0);
  for (let pass = 0; pass < 10; pass++) visitors[tree.kind](tree, new Map());
}
"""


def definitions(chance: random.Random) -> Iterator[str]:
    for i in range(SHAPES):
        names = chance.sample(range(200), PROPERTIES)
        fields = "".join(f"  this.field{name} = value;\n" for name in names)
        yield f"shapes.push(function Shape{i}(value) {{\n{fields}}});\n"
    for i in range(FUNCTIONS):
        yield (
            f"visitors.push(function visit{i}(node, seen) {{\n"
            f"  let total = node.weight + {i};\n"
            f"  seen.set(`key${{node.kind}}`, total);\n"
            f"  for (const child of node.children) total += visitors[child.kind](child, seen);\n"
            f"  return total;\n"
            f"}});\n"
        )


def write_workload(folder: Path) -> Path:
    parts = list(definitions(random.Random(1)))
    main = "globalThis.shapes = [];\nglobalThis.visitors = [];\n"
    for i in range(FILES):
        (folder / f"part{i}.js").write_text("".join(parts[i::FILES]))
        main += f"require('./part{i}.js');\n"
    (folder / "main.js").write_text(main + DRIVER)
    return folder / "main.js"


def record(folder: Path, log: Path, ticks: int) -> None:
    """Stops by ticks, not by time, since a busy machine takes fewer of them in a second."""
    output = ["--no-logfile-per-isolate", f"--logfile={log}"]
    command = ["node", *FLAGS.split(), *output, str(write_workload(folder))]
    with log.open("w+b") as growing:
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as node:
            while ticks > 0 and node.poll() is None:
                time.sleep(0.05)
                ticks -= growing.read().count(b"\ntick,")
            (folder / "stop").touch()
    if node.returncode:
        raise subprocess.CalledProcessError(node.returncode, command)


def profile(folder: Path, output: Path, ticks: int) -> None:
    flags = ["--cpu-prof", f"--cpu-prof-interval={INTERVAL}", "--cpu-prof-name=profile"]
    with subprocess.Popen(["node", *flags, str(write_workload(folder))], cwd=folder):
        time.sleep(ticks * INTERVAL / 1e6)
        (folder / "stop").touch()
    shutil.move(folder / "profile", output)


def main() -> None:
    output, ticks = Path(sys.argv[1]).resolve(), int(sys.argv[2])
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[3:] == ["--cpu-prof"]:
            profile(Path(folder), output, ticks)
            return
        record(Path(folder), output, ticks)
    with output.open("rb") as lines:
        print(json.dumps({"cpu": sum(line.startswith(b"tick,") for line in lines)}))


if __name__ == "__main__":
    main()
