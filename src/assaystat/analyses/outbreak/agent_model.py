"""A model of which agent caused an outbreak, with the experience that it rests on."""

import json
import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.core.files import check_writable, expanded, write_all
from assaystat.tables.files.source import reading
from assaystat.tables.spelling import fold

INCUBATION = "incubation"
SYMPTOMS = ("diarrhea", "fever", "vomiting", "abdominal_pain")
STANDARD = (INCUBATION, *SYMPTOMS)
OTHERS = "others"

_FORMAT = "assaystat outbreak model"
_VERSION = 1
_MOST_BYTES = 10_000_000
# Far above real values, and small enough that their products and squares stay finite.
LARGEST = 1e30

Item = TypeVar("Item")


@dataclass(frozen=True)
class Profile:
    """One agent's outbreaks, before any merging: their number, and each value's mean and sd.

    Every predictor has a mean. Values that the model dropped may be kept too, and then still
    guard it. `sd` leaves out what is unknown, as it is for an agent that was seen once.
    """

    agent: str
    count: int
    mean: Mapping[str, float]
    sd: Mapping[str, float]


@dataclass(frozen=True)
class AgentModel:
    """A multinomial logit of the agent. Incubation is in hours and symptoms are in percent.

    Attributes:
        classes: The names that are ranked, with the reference first.
        merged: The agents that the reference stands for; empty if it is a single agent.
        predictors: The names of the values that the formula uses.
        coefficients: A row for the intercept and then one for each predictor, with a column for
            each class. The reference's column is zero.
        profiles: One for each agent, whether it has its own class or was merged.
        incubation_range: The hours outside which no ranking is given; None if it knows no
            incubation times.
        origin: Sentences on where the model comes from, and how often it is right.
        levels: For each column of levels, all of them. Each but the first is a predictor, named
            `COLUMN=LEVEL`.
    """

    classes: tuple[str, ...]
    merged: tuple[str, ...]
    predictors: tuple[str, ...]
    coefficients: Floats
    profiles: tuple[Profile, ...]
    incubation_range: tuple[float, float] | None
    origin: str
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def described(self) -> tuple[str, ...]:
        """The values that every profile describes: the predictors, and any that were dropped."""
        names = dict.fromkeys([*STANDARD, *self.profiles[0].mean])
        return tuple(name for name in names if all(name in each.mean for each in self.profiles))

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """Every value that the formula or its guards can use."""
        guarded = (INCUBATION,) if self.incubation_range else ()
        return tuple(dict.fromkeys([*guarded, *self.described]))

    def indicators(self, column: str, level: str) -> dict[str, str] | None:
        """The predictors that a level stands for, as typed values; None if it is not a level."""
        levels = self.levels[column]
        if fold(level) not in map(fold, levels):
            return None
        return {f"{column}={each}": str(int(fold(each) == fold(level))) for each in levels[1:]}

    def save(self, path: str | os.PathLike[str], inputs: Collection[Path] = ()) -> None:
        """Write the model as JSON, whole or not at all, and never over one of `inputs`."""
        fields = asdict(self) | {"coefficients": self.coefficients.tolist()}
        text = json.dumps({"format": _FORMAT, "version": _VERSION, **fields}, indent=1)
        try:
            check_writable(expanded(path), inputs)
            write_all([(expanded(path), f"{text}\n".encode())])
        except InputError as error:
            raise InputError(str(error), "save") from error

    @staticmethod
    def load(path: str | os.PathLike[str]) -> AgentModel:
        file = expanded(path)
        with reading(str(path)):
            if not file.is_file() or file.stat().st_size > _MOST_BYTES:
                problem = "is not a model file" if file.exists() else "does not exist"
                raise InputError(f"--model: {path} {problem}.", "model")
            content = file.read_bytes()
        try:
            return _consistent(_parsed(content))
        except InputError as error:
            raise InputError(f"--model: {file.name} cannot be used: {error}.", "model") from error


def _parsed(content: bytes) -> AgentModel:
    try:
        saved = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError('it is not JSON, as "outbreak train --save" writes') from error
    if not isinstance(saved, dict) or saved.get("format") != _FORMAT:
        raise InputError('it was not written by "outbreak train --save"')
    if saved.get("version") != _VERSION:
        raise InputError(
            f"its format version is {saved.get('version')}, and this assaystat reads {_VERSION}"
        )
    rows = _field(saved, "coefficients", _each(_each(_number)))
    classes = _field(saved, "classes", _each(_text))
    predictors = _field(saved, "predictors", _each(_text))
    if [len(row) for row in rows] != [len(classes)] * (1 + len(predictors)):
        raise InputError('"coefficients" does not match the classes and predictors')
    return AgentModel(
        classes,
        _field(saved, "merged", _each(_text)),
        predictors,
        np.array(rows),
        _field(saved, "profiles", _each(_profile)),
        _field(saved, "incubation_range", _range),
        _field(saved, "origin", _text),
        _field(saved, "levels", lambda found: {k: _each(_text)(v) for k, v in found.items()}),
    )


def _consistent(model: AgentModel) -> AgentModel:
    agents = [profile.agent for profile in model.profiles]
    if len(model.classes) < 2:
        raise InputError("it has fewer than two classes")
    for names in (model.classes, model.predictors, agents):
        if len(set(names)) < len(names):
            raise InputError("it names a class, a predictor or an agent twice")
    if set(agents) != {*(model.merged or model.classes[:1]), *model.classes[1:]}:
        raise InputError('"profiles" does not match the classes and the merged agents')
    if lacking := [name for name in model.predictors if name not in model.described]:
        raise InputError(f'a profile has no mean of "{lacking[0]}"')
    return model


def _field[Item](saved: dict[str, Any], name: str, read: Callable[[Any], Item]) -> Item:
    try:
        return read(saved[name])
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f'"{name}" is missing or damaged') from error


def _each[Item](read: Callable[[Any], Item]) -> Callable[[Any], tuple[Item, ...]]:
    def read_all(items: Any) -> tuple[Item, ...]:
        if not isinstance(items, list):
            raise TypeError
        return tuple(map(read, items))

    return read_all


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _number(value: Any, least: float = -LARGEST) -> float:
    if isinstance(value, bool) or not least <= value <= LARGEST:
        raise ValueError
    return float(value)


def _range(value: Any) -> tuple[float, float] | None:
    if value is None:
        return None
    low, high = value
    return _number(low, 0), _number(high, low)


def _profile(saved: Any) -> Profile:
    return Profile(
        _text(saved["agent"]),
        int(_number(saved["count"], 1)),
        {name: _number(value) for name, value in saved["mean"].items()},
        {name: _number(value, 0) for name, value in saved["sd"].items()},
    )


def _published(agent: str, count: int, mean: list[float], sd: list[float]) -> Profile:
    return Profile(
        agent, count, dict(zip(STANDARD, mean, strict=True)), dict(zip(STANDARD, sd, strict=False))
    )


# Tables 1 and 2 of "Evaluation of multinomial logistic regression models for predicting causative
# pathogens of food poisoning cases" (PMC6115259).
_TABLE_1 = (
    _published("Campylobacter", 139, [62.3, 95.4, 63.2, 9.2, 81.8], [13.5, 10.2, 20.6, 13, 16.1]),
    _published("Norovirus", 138, [36.9, 74.2, 54.6, 59.6, 55.6], [5.6, 15.7, 18.2, 17.3, 18.2]),
    _published(
        "Vibrio parahaemolyticus", 112, [17.4, 96.7, 38.5, 44.2, 84.3], [2.9, 5.8, 18, 18.9, 18.9]
    ),
    _published("Salmonella", 73, [31.6, 94.3, 69.1, 19.2, 73.3], [14.7, 7.8, 22.3, 14.5, 17.5]),
    _published("Staphylococcus aureus", 44, [5, 71.1, 26.3, 70.8, 57], [2.9, 21.4, 21, 25.5, 23.5]),
    _published(
        "Clostridium perfringens", 11, [12.5, 92.1, 6.2, 1.8, 60.3], [1.8, 15.4, 12.3, 1.6, 24.2]
    ),
    _published(
        "Diarrheagenic Escherichia coli",
        10,
        [31.4, 87, 36.9, 19.7, 77.6],
        [17.4, 26.9, 16.9, 17.1, 19.8],
    ),
    _published("Aeromonas hydrophila", 1, [13, 83, 50, 67, 67], []),
    _published("Bacillus cereus", 1, [3.63, 37, 3, 56, 16], []),
)

PUBLISHED = AgentModel(
    classes=(OTHERS, *(profile.agent for profile in _TABLE_1[:5])),
    merged=tuple(profile.agent for profile in _TABLE_1[5:]),
    predictors=STANDARD,
    coefficients=np.array(
        [
            [0, -15.763, -5.933, -8.441, -8.955, 2.803],
            [0, 0.244, 0.165, -0.114, 0.101, -0.706],
            [0, 0.03, -0.028, 0.085, 0.026, 0.03],
            [0, 0.114, 0.065, 0.026, 0.123, 0.031],
            [0, -0.015, 0.126, 0.078, -0.008, 0.073],
            [0, 0.006, -0.033, 0.017, -0.009, 0.009],
        ]
    ),
    profiles=_TABLE_1,
    # The paper gives no extremes. Five days is over four sd above its slowest agent's mean.
    incubation_range=(1, 120),
    origin=(
        "The published model's 86.4% agreement is a leave-one-out cross-validation on 529 Japanese "
        "outbreaks of five or more patients, each caused by one of nine pathogens. "
        "Elsewhere it may be right less often."
    ),
)
