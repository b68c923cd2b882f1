"""However a table is kept, a command gives the clean table's result or asks for an option.

To cover another command, add it to `COMMANDS` with its layouts. ASSAYSTAT_MESSY_SHEETS sets how
many sheets are tried in each layout.
"""

import os
import zlib
from functools import partial

import numpy as np
import polars.selectors as cs
import pytest

import assaystat
from assaystat import InputError
from assaystat.core.options import named

from . import layouts
from .sheets import HABITS

SHEETS = int(os.environ.get("ASSAYSTAT_MESSY_SHEETS", "3"))


def pilot(path, **options):

    return assaystat.simulate.threshold(
        pilot=path,
        pilot_option=options,
        design=["0,10,20,40,80"],
        truth=["log-logistic"],
        method=["log-logistic"],
        replicates=10,
        jobs=1,
    )


COMMANDS = {
    "trend": (
        partial(assaystat.trend, ecoff=1),
        [
            layouts.isolates,
            layouts.counted_isolates,
            layouts.dilutions_across,
            layouts.years_across,
        ],
    ),
    "screen": (assaystat.screen, [layouts.drugs_across, layouts.drugs_down]),
    "antibiogram": (assaystat.antibiogram, [layouts.drugs_across, layouts.drugs_down]),
    "regress": (assaystat.regress, [layouts.patients, layouts.counted_wards]),
    "ecoff": (assaystat.ecoff, [layouts.distribution, layouts.zones, layouts.dilutions_across]),
    "dose": (
        partial(assaystat.dose, model="log-logistic"),
        [
            layouts.vessels,
            layouts.mortality,
            layouts.weights,
            layouts.replicates_across,
            layouts.doses_across,
        ],
    ),
    "ssd": (assaystat.ssd, [layouts.species_values, layouts.repeated_species]),
    "pilot": (pilot, [layouts.vessels, layouts.replicates_across]),
    "investigate": (
        assaystat.outbreak.investigate,
        [layouts.line_list, layouts.coded_line_list, layouts.counted_people],
    ),
    "train": (assaystat.outbreak.train, [layouts.past_outbreaks]),
    "predict": (assaystat.outbreak.predict, [layouts.new_outbreaks]),
}


def figures(report):
    """The numbers in the tables that the terminal shows, whatever the order of their rows."""
    frames = {table.name: table.frame for table in report.result.tables if table.main}
    numbers = {name: each.select(cs.numeric()).to_numpy() * 1.0 for name, each in frames.items()}
    assert any(each.size for each in numbers.values())
    return {name: np.sort(each, axis=0) for name, each in numbers.items()}


def same(found, clean):
    return found.keys() == clean.keys() and all(
        found[name].shape == each.shape and np.allclose(found[name], each, 1e-4, equal_nan=True)
        for name, each in clean.items()
    )


def roles_asked_for(sheet, question, given):
    """The symptoms and foods among the columns that a question quotes, added to those given."""
    roles = {}
    for name, option in sheet.options.items():
        header = sheet.header(name)
        role, entry = ("symptom", f"{header}={name}") if option == "symptom" else ("food", header)
        entries = roles.get(role, given.get(role, []))
        if option in ("symptom", None) and f'"{header}"' in question and entry not in entries:
            roles[role] = [*entries, entry]
    return roles


def fault(command, sheet, path, clean):
    """What is wrong with the outcome. A column that is asked for is given, as a user would."""
    given = dict(sheet.given)
    columns = {option: sheet.header(name) for name, option in sheet.options.items() if option}
    while True:
        try:
            report = command(path, **given)
        except InputError as error:
            if not error.option or named(error.option) not in str(error):
                return f"refused without an option, given {given}: {error}"
            if error.option == "food" and (roles := roles_asked_for(sheet, str(error), given)):
                given |= roles
                continue
            if error.option in given or error.option not in columns or sheet.transposed:
                return None
            given[error.option] = columns[error.option]
        else:
            return None if same(figures(report), clean) else f"misread, given {given}"


@pytest.mark.parametrize(
    ("name", "layout"), [(name, each) for name, (_, own) in COMMANDS.items() for each in own]
)
def test_a_messy_sheet_gives_the_clean_result_or_names_an_option(name, layout, tmp_path):
    command, faults = COMMANDS[name][0], []
    for number in range(SHEETS):
        rng = np.random.default_rng([zlib.crc32(f"{name} {layout.__name__}".encode()), number])
        if number % 4 == 0:
            tidy = layout(rng)
            clean = figures(command(tidy.save(tmp_path / f"clean{number}"), **tidy.given))
        sheet, habits = tidy, []
        while not habits:
            for habit, chance in HABITS.items():
                if rng.random() < chance and (changed := habit(sheet, rng)) != sheet:
                    sheet, habits = changed, [*habits, habit.__name__]
        path = sheet.save(tmp_path / f"messy{number}")
        if found := fault(command, sheet, path, clean):
            faults.append(f"{path} ({', '.join(habits)}): {found}")
    assert not faults, "\n".join(faults)
