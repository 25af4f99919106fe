#!/usr/bin/env python3
"""make_v8.py FILE TICKS: writes a synthetic V8 log with deep stacks, inline caches and maps."""
import json
import random
import sys
from typing import Iterator

CODE, BUILTINS, MAPS, SIZE = 0x7F1200000000, 0x7F3400000000, 0x2A5600000000, 512


def code_records(count: int) -> Iterator[str]:
    yield "v8-version,12,4,254,21,-node.33,0"
    yield "profiler,begin,1000"
    for i in range(100):
        yield f"code-creation,Builtin,2,1,{BUILTINS + i * SIZE:#x},{SIZE},Builtin{i}"
    yield "script-source,1,/srv/app/a.js," + "total += step(next);\\n" * (count * 8)
    for i in range(count):
        start, offset = CODE + i * SIZE, i * 8 * 21
        title = f"step{i} /srv/app/a.js:{i * 8 + 1}:1"
        positions = "".join(f"C{n * 64}O{offset + n * 21}" for n in range(8))
        yield f"code-creation,JS,12,1,{start:#x},{SIZE},{title},{0x1000 + i * 64:#x},*"
        yield f"code-source-info,{start:#x},1,{offset},{offset + 167},{positions},,"


def tick_records(count: int, functions: int) -> Iterator[str]:
    chance = random.Random(1)
    stack: list = []
    for i in range(count):
        time, made = 1000 + i * 1000, MAPS + i * 72
        del stack[: chance.randrange(30) if i % 50 else len(stack)]
        for _ in range(chance.randrange(20) if len(stack) > 55 else 30):
            address = CODE + int(chance.random() ** 4 * functions) * SIZE
            stack.insert(0, f"{address + chance.randrange(4) * 128 + 9:#x}")
        stack = stack or [f"{CODE + 9:#x}"]
        leaf = BUILTINS + chance.randrange(100 * SIZE)
        yield f"tick,{leaf:#x},{time},0,0x0,0," + ",".join(stack)
        yield f"map-create,{time},{made:#x}"
        parent = MAPS + chance.randrange(i) * 72 if i else 0
        yield f"map,Transition,{time},{parent:#x},{made:#x},{stack[0]},1,1,,key{i % 999}"
        yield f"LoadIC,{stack[0]},{time},1,1,1,P,{made:#x},key{i % 999},,"


def main() -> None:
    ticks = int(sys.argv[2])
    functions = ticks // 8 + 1
    with open(sys.argv[1], "w", encoding="ascii") as log:
        for records in code_records(functions), tick_records(ticks, functions):
            log.writelines(record + "\n" for record in records)
    print(json.dumps({"cpu": ticks}))


if __name__ == "__main__":
    main()
