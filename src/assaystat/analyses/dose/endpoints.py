"""All the endpoints of a sheet as one reading, in which the endpoint is one more key of a test."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from assaystat.analyses.dose.estimates import DoseEstimates
from assaystat.analyses.dose.read import DoseReading, read_tests
from assaystat.analyses.groups import EndpointColumn, Key, group_name
from assaystat.core.arrays import Integers
from assaystat.core.errors import InputError
from assaystat.core.result import Note
from assaystat.core.wording import listed, number
from assaystat.tables.columns.dose_layout import DoseLayout, DoseRequest

# The tables already have a column "endpoint", which says survival, count or measurement.
ENDPOINT_KEY = EndpointColumn("outcome")


def read_endpoints(layouts: Sequence[DoseLayout], request: DoseRequest) -> DoseReading:
    """The first has to be readable. Another that is not gets its reason, as a group does."""
    first = read_tests(layouts[0], request, layouts)
    if len(layouts) == 1:
        return first
    readings = {layouts[0].value: first}
    refused: dict[Key, InputError] = {}
    groups = [*first.keys, *first.failed]
    for layout in layouts[1:]:
        try:
            readings[layout.value] = read_tests(layout, request, layouts)
        except InputError as error:
            refused |= {(*key, layout.value): error for key in groups}
    order = {key: at for at, key in enumerate(groups)}
    keys = [(*key, name) for name, each in readings.items() for key in each.keys]
    keys.sort(key=lambda key: order.get(key[:-1], len(order)))
    place = {key: at for at, key in enumerate(keys)}

    def keyed[Value](own: Mapping[Key, Value], name: str) -> dict[Key, Value]:
        return {(*key, name): value for key, value in own.items()}

    parts = [
        replace(part, tests=np.array([place[*each.keys[test], name] for test in part.tests]))
        for name, each in readings.items()
        for part in each.parts
    ]
    further = [
        Note(note.level, f'For "{name}": {note.text}')
        if first.time  # a test's group then names its time too
        else Note(note.level, note.text, group_name([ENDPOINT_KEY], (name,)))
        for name, each in readings.items()
        for note in each.notes
        if note.text not in {shared.text for shared in first.notes}
    ]
    return DoseReading(
        parts,
        [*first.by, ENDPOINT_KEY],
        keys,
        {**keyed(each.failed, name) for name, each in readings.items()} | refused,
        {**keyed(each.remarks, name) for name, each in readings.items()},
        first.unit,
        [*further, *first.notes],
        several_endpoints=True,
        time=first.time,
        method=first.method,
    )


def most_sensitive(
    reading: DoseReading, batches: Sequence[tuple[Integers, DoseEstimates]], told: Collection[int]
) -> dict[Key, Note]:
    """For each group, among the tests `told`: by the EC10, or else the first reported figure."""
    if not reading.several_endpoints:
        return {}
    reported = [{each.quantity: each for each in found.reported} for _, found in batches]
    shared = [name for name in reported[0] if all(name in each for each in reported)]
    quantity = "EC10" if "EC10" in shared else shared[0]
    reached: dict[Key, list[tuple[float, str, str]]] = {
        reading.study_of(key): [] for key in reading.keys
    }
    for (tests, _), figures in zip(batches, reported, strict=True):
        figure = figures[quantity]
        for test, relation, value, upper in zip(
            tests, figure.relation, figure.estimate, figure.upper, strict=True
        ):
            key = reading.keys[test]
            if relation == "not estimable":  # a step has no estimate, but it has its bracket
                relation, value = "<", upper
            if test in told and np.isfinite(value) and not relation.startswith(">"):
                reached[reading.study_of(key)].append((value, key[-1], relation))
    by = reading.study_of(tuple(reading.by))
    return {
        group: Note("answer", _verdict(found, quantity, reading.unit), group_name(by, group))
        for group, found in reached.items()
    }


def _verdict(reached: Sequence[tuple[float, str, str]], quantity: str, unit: str) -> str:
    if not reached:
        return f"No endpoint is the most sensitive: none has an {quantity} among the doses tested."
    value, _, relation = min(reached)
    names = [f'"{name}"' for own, name, _ in reached if own == value]
    sign = "about" if relation == "between" else relation
    subject = "endpoint is" if len(names) == 1 else "endpoints are"
    figure = f"{quantity} {sign} {number(value, 3)} {unit}".rstrip()
    return f"The most sensitive {subject} {listed(names)}, with {figure}."
