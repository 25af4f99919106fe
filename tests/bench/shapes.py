"""The series of inputs, each ten times the last, on which growth is judged."""
from collections.abc import Iterator
from dataclasses import dataclass

from context import Bench
from inputs import SOURCES, Source

STEPS = 100, 10, 1  # What the largest input is divided by.


@dataclass
class Shape:
    name: str
    generator: str
    size: int  # The largest, in a full run.
    options: str = ""  # For the shell, with $size.
    growing: tuple[str, int] | None = None  # An option that grows to this value in any run.
    fixed_size: bool = False  # That option alone makes the input larger.

    def source(self, scale: float, step: int) -> Source:
        name, options = self.name, self.options
        if self.growing:
            value = self.growing[1] // step
            name, options = f"{name}{value}", f"{options} {self.growing[0]}={value}"
        source = Source(name, self.size, f'{self.generator} "$file" $size {options}')
        return source.scaled(scale if self.fixed_size else scale / step)


SHAPES = [
    Shape("dial9", "make_dial9", 100_000_000),
    Shape("samples", "make_firefox", 10_000_000),
    Shape("one-task", "make_dial9", 90_000_000, "workers=1 tasks=1 polls=$size"),
    Shape("tasks", "make_dial9", 10_000_000, "tasks=$((size / 5 + 1))"),
    Shape("workers", "make_dial9", 10_000_000, "tasks=4096", ("workers", 512)),
    Shape("deep", "make_dial9", 1_000_000, "", ("depth", 10_000), fixed_size=True),
    Shape("deep-folded", "make_stacks folded", 1000, "", ("depth", 10_000), fixed_size=True),
    Shape("functions", "make_stacks folded", 1_000_000, "functions=$size"),
    Shape("files", "make_dial9", 10_000_000, "", ("files", 1000)),
]


def scale_of(bench: Bench) -> float:
    return bench.scale if bench.full else bench.scale / 10


def shape_series(bench: Bench) -> Iterator[tuple[str, list[Source]]]:
    for shape in SHAPES:
        if bench.wants(shape.name):
            yield shape.name, [shape.source(scale_of(bench), step) for step in STEPS]


def format_series(bench: Bench) -> Iterator[tuple[str, list[Source]]]:
    """Stand-ins are preferred, since their size is exact. dial9 is among the shapes."""
    for name, sources in SOURCES.items():
        if name != "dial9" and bench.wants(name):
            yield name, [sources[-1].scaled(scale_of(bench) / step) for step in STEPS]
