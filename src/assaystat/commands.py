"""The commands, which are the analyses that the package exports."""

import sys
from collections.abc import Callable
from operator import attrgetter

import assaystat
lazy from assaystat.report import Report


def command_names() -> list[str]:
    """Such as "trend" and "outbreak predict". Listing them imports no analysis."""
    families = [assaystat, assaystat.outbreak, assaystat.simulate]
    return [
        *[
            f"{family.__name__}.{name}".replace(".", " ").removeprefix("assaystat ")
            for name in vars(family)
            if name.islower() and name[0] != "_" and not _is_module(family.__name__, name)
        ]
        for family in families
    ]


def load(command: str) -> Callable[..., Report]:
    return attrgetter(command.replace(" ", "."))(assaystat)


def _is_module(parent: str, name: str) -> bool:
    return f"{parent}.{name}" in sys.modules
