"""A model of the agent as a JSON file, which is checked in full when it is read."""

import json
import os
from collections.abc import Callable, Collection
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from assaystat.core.errors import InputError
from assaystat.core.files import check_writable, expanded, write_all
from assaystat.core.options import named
from assaystat.models.outbreak.agent_model import AgentModel, AgentProfile
from assaystat.models.outbreak.published import PUBLISHED
from assaystat.tables.files.source import reading

_FORMAT = "assaystat outbreak model"
_VERSION = 1
_MOST_BYTES = 10_000_000
# Far above real values, and small enough that their products and squares stay finite.
LARGEST = 1e30


def save_model(
    model: AgentModel, path: str | os.PathLike[str], inputs: Collection[Path] = ()
) -> None:
    """Write the model as JSON, whole or not at all, and never over one of `inputs`."""
    fields = asdict(model) | {"coefficients": model.coefficients.tolist()}
    text = json.dumps({"format": _FORMAT, "version": _VERSION, **fields}, indent=1)
    try:
        check_writable(expanded(path), inputs)
        write_all([(expanded(path), f"{text}\n".encode())])
    except InputError as error:
        raise InputError(str(error), "save") from error


def load_model(path: str | os.PathLike[str] | None) -> AgentModel:
    """Without a file, the published model."""
    if path is None:
        return PUBLISHED
    file, option = expanded(path), named("model")
    with reading(str(path)):
        if not file.is_file() or file.stat().st_size > _MOST_BYTES:
            problem = "is not a model file" if file.exists() else "does not exist"
            raise InputError(f"{option}: {path} {problem}.", "model")
        content = file.read_bytes()
    try:
        return _consistent(_parsed(content))
    except InputError as error:
        raise InputError(f"{option}: {file.name} cannot be used: {error}.", "model") from error


def _parsed(content: bytes) -> AgentModel:
    try:
        saved = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f'it is not JSON, as "outbreak train {named("save")}" writes') from error
    if not isinstance(saved, dict) or saved.get("format") != _FORMAT:
        raise InputError(f'it was not written by "outbreak train {named("save")}"')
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


def _profile(saved: Any) -> AgentProfile:
    return AgentProfile(
        _text(saved["agent"]),
        int(_number(saved["count"], 1)),
        {name: _number(value) for name, value in saved["mean"].items()},
        {name: _number(value, 0) for name, value in saved["sd"].items()},
    )
