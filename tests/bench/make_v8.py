#!/usr/bin/env python3
"""make_v8.py FILE TICKS: records Node for about that many ticks, with every log but the listings.

The workload is made up, in the likeness of a compiler: thousands of functions visit a deep tree
whose nodes have many shapes. The log is V8's own.
"""
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator

FUNCTIONS, SHAPES, PROPERTIES, FILES = 6000, 150, 30, 40
FLAGS = "--prof --prof-sampling-interval=200 --log-deopt --log-ic --log-maps"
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


def main() -> None:
    log = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        record(Path(folder), log, int(sys.argv[2]))
    with log.open("rb") as lines:
        print(json.dumps({"cpu": sum(line.startswith(b"tick,") for line in lines)}))


if __name__ == "__main__":
    main()
