"""CPU time and memory of functions, commands and R code."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
COMMAND = str(Path(sys.executable).with_name("assaystat"))
SPEED_HEADER = ("Work", "assaystat", "Peer", "Ratio", "Target")

# A child starts with its parent's peak memory, so a small process has to stand between them.
_WATCH = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float


def validation_folder() -> Path:
    if "ASSAYSTAT_VALIDATION_DIR" not in os.environ:
        raise SystemExit("This benchmark reads third-party data: set ASSAYSTAT_VALIDATION_DIR.")
    return Path(os.environ["ASSAYSTAT_VALIDATION_DIR"])


def cpu_seconds(work: Callable[[], object], repeats: int = 20) -> float:
    """The mean over `repeats` calls, after one that pays for the imports."""
    work()
    start = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - start) / repeats


def process(*command: object, repeats: int = 5) -> Usage:
    """The median CPU time and peak memory of a whole process."""
    watched = [sys.executable, "-S", "-c", _WATCH, *map(str, command)]
    runs = [subprocess.check_output(watched, text=True).split() for _ in range(repeats)]
    return Usage(*(median(map(float, column)) for column in zip(*runs, strict=True)))


def r_seconds(setup: str, work: str, repeats: int = 20) -> float:
    """Like `cpu_seconds`, for R code."""
    script = f"""
        suppressMessages({{ {setup} }})
        work <- function() suppressWarnings({{ {work} }})
        invisible(work())
        used <- system.time(for (i in seq_len({repeats})) work())
        cat("\\n", (used[[1]] + used[[2]]) / {repeats})
    """
    return float(r_output(script).split()[-1])


def r_output(script: str) -> str:
    output = subprocess.run(["Rscript", "-"], input=script, text=True, capture_output=True)
    if output.returncode:
        raise SystemExit(output.stderr)
    return output.stdout


def rate(hits: Iterable[bool | None]) -> str:
    """The percentage of hits, leaving out the runs that have None."""
    known = [hit for hit in hits if hit is not None]
    return f"{sum(known) / len(known):.1%}" if known else ""


def duration(seconds: float) -> str:
    if seconds > 3600:
        return f"{seconds / 3600:.0f} h"
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:,.1f} s"


def faster(work: str, ours: float, peer: str, theirs: float, target: float) -> tuple[str, ...]:
    ratio = theirs / ours
    verdict = f"{target:g}x: {'met' if ratio >= target else 'missed'}"
    return work, duration(ours), f"{peer}, {duration(theirs)}", f"{ratio:,.1f}x its speed", verdict


def within(work: str, ours: float, peer: str, theirs: float, target: float) -> tuple[str, ...]:
    ratio = ours / theirs
    verdict = f"at most {target:g}x: {'met' if ratio <= target else 'missed'}"
    return work, duration(ours), f"{peer}, {duration(theirs)}", f"{ratio:.1f}x its time", verdict


def memory(work: str, usage: Usage, limit: float) -> tuple[str, ...]:
    verdict = f"under {limit:,.0f} MB: {'met' if usage.megabytes < limit else 'missed'}"
    return work, f"{usage.megabytes:,.0f} MB", "", "", verdict


def read_and_count(path: Path, *columns: str) -> Usage:
    """The floor for any command on a large file."""
    code = f"import polars as pl; pl.read_csv({str(path)!r}, infer_schema=False)"
    return process(sys.executable, "-c", f"{code}.group_by({list(columns)}).len()")
