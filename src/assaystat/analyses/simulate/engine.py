"""Run a study's cells in seeded chunks, keeping only sums so that memory does not grow."""

import hashlib
import io
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Protocol

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.core.files import expanded, write_all
from assaystat.core.options import named
from assaystat.core.version import __version__
from assaystat.numerics.parallel import run_all

type Sums = dict[str, Floats]

MOST_CELLS = 1_000


class StudyCell(Protocol):
    """One setting of a study. Its `repr` has to show everything that decides its results."""

    chunk: ClassVar[int]

    @property
    def stream(self) -> int:
        """Cells of one stream draw the same random numbers."""

    def run(self, random: np.random.Generator, size: int) -> Sums: ...


@dataclass(frozen=True)
class Engine:
    replicates: int
    seed: int
    jobs: int | None = None
    scheduler: str | None = None
    resume: str | None = None

    def run(self, cells: Sequence[StudyCell]) -> list[Sums]:
        """Each chunk has its own seed and they are added in order, so workers change nothing."""
        if len(cells) > MOST_CELLS:
            raise InputError(
                f"The study has {len(cells):,} cells, and the limit is {MOST_CELLS:,}."
            )
        totals = [self._finished(cell) for cell in cells]
        starts = [
            (index, start)
            for index, cell in enumerate(cells)
            if not totals[index]
            for start in range(0, self.replicates, cell.chunk)
        ]
        tasks = [(cells[index], start) for index, start in starts]
        results = run_all(self._chunk, tasks, "Simulating", self.jobs, self.scheduler)
        finished = []
        try:
            for (index, start), sums in zip(starts, results, strict=True):
                totals[index] = {name: totals[index].get(name, 0) + sums[name] for name in sums}
                if start + cells[index].chunk >= self.replicates:
                    self._keep(cells[index], totals[index])
                    finished.append((cells[index], totals[index]))
        except InputError as error:
            if error.option != "scheduler" or not finished:
                raise
            raise InputError(f"{error} {self._rescued(finished)}", error.option) from error
        return totals

    def _rescued(self, finished: Sequence[tuple[StudyCell, Sums]]) -> str:
        """Keep the cells even if no folder was given, and say how to go on from them."""
        folder = self.resume
        if not folder:
            folder = tempfile.mkdtemp(prefix="assaystat-cells-")
            for cell, sums in finished:
                replace(self, resume=folder)._keep(cell, sums)
        return f"The finished cells are kept. To go on, run again with {named('resume', folder)}."

    def _chunk(self, task: tuple[StudyCell, int]) -> Sums:
        cell, start = task
        seed = np.random.SeedSequence(self.seed, spawn_key=(cell.stream, start))
        return cell.run(np.random.default_rng(seed), min(cell.chunk, self.replicates - start))

    def _path(self, cell: StudyCell) -> Path | None:
        key = hashlib.sha256(repr((__version__, cell, self.replicates, self.seed)).encode())
        return expanded(self.resume) / f"{key.hexdigest()[:20]}.npz" if self.resume else None

    def _finished(self, cell: StudyCell) -> Sums:
        if not (path := self._path(cell)):
            return {}
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                return {}
            with np.load(path) as saved:
                return dict(saved)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{named('resume')}: cannot use {path}: {error}", "resume") from None

    def _keep(self, cell: StudyCell, sums: Sums) -> None:
        if path := self._path(cell):
            content = io.BytesIO()
            np.savez_compressed(content, allow_pickle=False, **sums)
            write_all([(path, content.getvalue())])
