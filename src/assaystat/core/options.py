"""Options, declared once with `Annotated` and read here for the function, command and form."""

import inspect
import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from types import NoneType
from typing import Annotated, Any, Literal, Protocol, TypeAliasType, Union, get_args, get_origin

from assaystat.core.errors import InputError


class Frame(Protocol):
    """A pandas or polars frame, described without importing either."""

    @property
    def columns(self) -> Any: ...


FRAME_NAME = "the data frame"

type Data = str | os.PathLike[str] | Frame
type Period = Literal["year", "quarter", "month"]
type Pairs = Sequence[str] | Mapping[str, str | float]
"""Repeated NAME=VALUE. An analysis always receives them as a tuple of texts."""


class Marker:
    """Something that `Annotated` says of an option."""


@dataclass(frozen=True)
class Help(Marker):
    """What a shared option means. A line under the function's own `Args:` replaces it."""

    text: str


@dataclass(frozen=True)
class Label(Marker):
    """The field's label on the page, where the option's name would not do."""

    text: str


@dataclass(frozen=True)
class Header(Marker):
    """The option names a column. With `or_typed` it also takes something else, such as a number."""

    or_typed: bool = False


@dataclass(frozen=True)
class Picked(Marker):
    """The page lists the option's values, which `among` finds from the table and the options."""

    among: Callable[[Any, Mapping[str, Any]], Sequence[str]]


@dataclass(frozen=True)
class Menu(Marker):
    """The page's list for an option that a command or a call may spell in other ways too."""

    choices: tuple[str, ...]


@dataclass(frozen=True)
class Suffix(Marker):
    """The page gives the option any dropped file whose name ends so."""

    text: str


@dataclass(frozen=True)
class Within(Marker):
    """The range of a number, or of each number of a repeated option."""

    least: float
    most: float


@dataclass(frozen=True)
class InARow(Marker):
    """A repeated option that takes all the words after its flag: --on age ward."""


@dataclass(frozen=True)
class Withheld(Marker):
    """The page may not offer it: it says where the server writes, or which machines it uses."""


@dataclass(frozen=True)
class Option:
    """One parameter of an analysis. `types` are those of a single value."""

    name: str
    default: Any
    types: tuple[Any, ...]
    repeated: bool
    optional: bool
    markers: tuple[Marker, ...]

    @classmethod
    def of(cls, parameter: inspect.Parameter) -> Option:
        parts = list(_parts(parameter.annotation))
        repeated = get_origin(parts[0]) is Sequence
        if repeated:  # a lone value or a mapping beside the sequence is there for type checkers
            parts = [*_parts(get_args(parts[0])[0]), *(p for p in parts if isinstance(p, Marker))]
        markers = tuple(part for part in parts if isinstance(part, Marker))
        types = tuple(part for part in parts if part is not NoneType and part not in markers)
        return cls(parameter.name, parameter.default, types, repeated, NoneType in parts, markers)

    def marker[Kind: Marker](self, kind: type[Kind]) -> Kind | None:
        """The outermost marker of a kind, so that an analysis can override a shared option's."""
        return next((each for each in reversed(self.markers) if isinstance(each, kind)), None)

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def choices(self) -> tuple[Any, ...]:
        return (*[*get_args(each) for each in self.types if get_origin(each) is Literal],)

    @property
    def takes_path(self) -> bool:
        return any(get_origin(each) is os.PathLike for each in self.types)


def options_of(function: Callable[..., Any]) -> dict[str, Option]:
    return {name: Option.of(each) for name, each in inspect.signature(function).parameters.items()}


def _parts(hint: Any) -> Iterator[Any]:
    """A hint's types and markers, from inside any aliases, unions and annotations."""
    if isinstance(hint, TypeAliasType):
        yield from _parts(hint.__value__)
    elif get_origin(hint) in (Union, Annotated):
        for argument in get_args(hint):
            yield from _parts(argument)
    else:
        yield hint


type Spelling = Callable[[str, Any], str]
"""Takes an option's name and a value, or None for the option alone."""


def as_argument(option: str, value: Any = None) -> str:
    return f"{option}=" if value is None else f"{option}={value!r}"


def as_flag(option: str, value: Any = None) -> str:
    flag = f"--{'no-' if value is False else ''}{option}".replace("_", "-")
    return flag if value is None or isinstance(value, bool) else f"{flag} {shlex.quote(str(value))}"


_spelling: ContextVar[Spelling] = ContextVar("spelling", default=as_argument)


def named(option: str, value: Any = None) -> str:
    """An option in the caller's own terms: `ec=10` in Python, `--ec 10`, or a field's label."""
    return _spelling.get()(option, value)


def current_spelling() -> Spelling:
    return _spelling.get()


@contextmanager
def spelled_by(spelling: Spelling) -> Iterator[None]:
    """Have messages, notes and captions made in this block name options by `spelling`."""
    with _spelling.set(spelling):
        yield


@contextmanager
def renamed(options: Mapping[str, str], *, as_pairs: bool = False) -> Iterator[None]:
    """While a second file is read, messages name the options that are that file's own.

    `as_pairs` is for an option that takes the others as NAME=VALUE.
    """
    outer = current_spelling()

    def spelling(option: str, value: Any) -> str:
        if as_pairs and option in options:
            value = f"{option}={'...' if value is None else value}"
        return outer(options.get(option, option), value)

    try:
        with spelled_by(spelling):
            yield
    except InputError as error:
        error.option = error.option and options.get(error.option, error.option)
        raise
