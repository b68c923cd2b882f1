"""Run benchmarks, and rewrite their tables in the manual."""

import argparse
import compileall
import re
from importlib import import_module
from itertools import chain
from pathlib import Path

from benchmarks.measure import ROOT

PAGES = {"speed": "benchmarks.md", "accuracy": "validation.md"}


def main() -> None:
    here = Path(__file__).parent
    known = [f"{kind}.{p.stem}" for kind in PAGES for p in sorted((here / kind).glob("[!_]*.py"))]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"speed, accuracy, or any of: {', '.join(known)}")
    parser.add_argument(
        "--runs", type=int, help="try a simulation at this size, and leave the manual as it is"
    )
    given = parser.parse_args()
    if unknown := set(given.names).difference(known, PAGES):
        parser.error(f"there is no benchmark {', '.join(unknown)}")
    wanted = given.names or list(PAGES)
    compileall.compile_dir(ROOT / "src", quiet=1)
    for name in known:
        kind = name.split(".")[0]
        if name in wanted or kind in wanted:
            module = import_module(f"benchmarks.{name}")
            if given.runs:
                module.RUNS = given.runs
            print(f"\n{name}")
            table = ""
            for row in chain([module.HEADER, ["---"] * len(module.HEADER)], module.run()):
                print(line := f"| {' | '.join(row)} |", flush=True)
                table += f"{line}\n"
            if not given.runs:
                _rewrite(ROOT / "docs" / getattr(module, "PAGE", PAGES[kind]), name, table)


def _rewrite(page: Path, name: str, table: str) -> None:
    """Replace the table that follows the comment with this name."""
    marker = f"<!-- {name} -->\n"
    text, found = re.subn(rf"{marker}(\|.*\n)*", lambda _: marker + table, page.read_text("utf-8"))
    if not found:
        raise SystemExit(f"{page.name} has no line {marker}")
    page.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
