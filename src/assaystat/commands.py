"""The commands, which are the functions that the package and its families export."""

from collections.abc import Callable
from operator import attrgetter
from types import ModuleType

import assaystat
lazy from assaystat.report import Report


def command_names(family: ModuleType = assaystat) -> list[str]:
    """Such as "trend" and "outbreak predict". Listing them imports no analysis."""
    names = []
    for name in (name for name in family.__all__ if name[0].islower()):
        member = vars(family)[name]  # unlike getattr, this leaves a lazy import unresolved
        if isinstance(member, ModuleType):
            names += [f"{name} {command}" for command in command_names(member)]
        else:
            names.append(name)
    return names


def load(command: str) -> Callable[..., Report]:
    return attrgetter(command.replace(" ", "."))(assaystat)
