"""What the parts of one run of the benchmark share."""
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from inputs import SOURCES, Input, Store
from measure import Failure, Run, Stopwatch
from verdicts import Verdicts


@dataclass
class Bench:
    build: Path
    scratch: Path
    store: Store
    stopwatch: Stopwatch
    verdicts: Verdicts
    only: str  # A pattern for the names of formats and shapes.
    scale: float
    full: bool
    synthetic: bool
    file: Path | None

    def wants(self, name: str) -> bool:
        return re.fullmatch(self.only, name) is not None

    def skip(self, name: str, why: object) -> None:
        self.verdicts.unmeasured += 1
        print(f"  {name:28}{why}")

    def time_trawl(self, command: str, trace: Path, seconds: float) -> Run:
        return self.stopwatch.measure([self.store.trawl, *command.split(), trace], seconds)

    def inputs(self, formats: list[str]) -> Iterator[Input]:
        """One of each format: a real recording if it can be had, or else its stand-in."""
        if self.file:
            yield self.store.read(self.file, "given")
            return
        for name in filter(self.wants, formats):
            for source in SOURCES[name][-1 if self.synthetic else 0 :]:
                try:
                    trace = self.store.get(source.scaled(self.scale))
                except Failure as failure:
                    self.skip(source.name, failure)
                else:
                    yield trace
                    break
