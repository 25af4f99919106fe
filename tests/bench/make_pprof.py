#!/usr/bin/env python3
"""make_pprof.py FILE SAMPLES: writes a synthetic CPU profile laid out as Go's are, with the strings
last, and prints its totals. Stacks are walks of 10 to 60 calls through a graph of functions."""
import json
import random
import sys

PERIOD = 10_000_000
SITES = 4  # Of calls, in each function.


def varint(value: int) -> bytes:
    out = bytearray()
    while value >= 0x80:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(out) + bytes([value])


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def message(number: int, *values: int | bytes | list[int] | list[bytes]) -> bytes:
    """Its fields are numbered from 1, and a list is a repeated one."""
    lists = (value if isinstance(value, list) else [value] for value in values)
    return field(number, b"".join(field(n, v) for n, vs in enumerate(lists, 1) for v in vs))


def main() -> None:
    path, count = sys.argv[1], int(sys.argv[2])
    chance, strings, functions = random.Random(1), {"": 0}, max(count // 8, 8)

    def text(string: str) -> int:
        return strings.setdefault(string, len(strings))

    def line(function: int, number: int) -> bytes:
        return field(1, function + 1) + field(2, number)

    out = [message(1, text("samples"), text("count")), message(1, text("cpu"), text("nanoseconds"))]
    out += [message(11, text("cpu"), text("nanoseconds")), field(12, PERIOD)]
    out.append(message(3, 1, 0x400000, 0x4000000, 0, text("/srv/shop"), 0, 1))
    callees = [chance.randrange(functions) for _ in range(functions * SITES)]
    for function in range(functions):
        package = f"example.com/shop/package{function // 40}"
        name = text(f"{package}.(*Type{function // 8}).Method{function}")
        out.append(message(5, function + 1, name, name, text(f"{package}/file{function // 8}.go")))
    for site in range(functions * SITES):
        inlined = [line(chance.randrange(functions), 7)] if site % 5 == 0 else []
        lines = inlined + [line(site // SITES, 10 + site % SITES)]
        out.append(message(4, site + 1, 1, 0x400000 + 16 * site, lines))
    total = 0
    for _ in range(count):
        function, sites = 0, []
        for choice in chance.choices(range(SITES), (90, 6, 3, 1), k=chance.randint(10, 60)):
            sites.append(varint(function * SITES + choice + 1))
            function = callees[function * SITES + choice]
        hits = chance.randint(1, 5)
        total += hits
        label = field(1, text("route")) + field(2, text(f"/route/{chance.randrange(20)}"))
        out.append(message(2, b"".join(reversed(sites)), [hits, hits * PERIOD], label))
    out += [field(6, string.encode()) for string in strings]
    with open(path, "wb") as file:
        file.writelines(out)
    print(json.dumps({"events": count, "samples": total, "cpu": total * PERIOD}))


main()
