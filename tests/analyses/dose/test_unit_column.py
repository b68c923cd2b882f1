import polars as pl
import pytest

import assaystat


def two_species(header, units):
    return pl.DataFrame(
        {
            "species": ["A"] * 5 + ["B"] * 5,
            "conc": [0, 1, 2, 4, 8] * 2,
            header: [unit for unit in units for _ in range(5)],
            "n": 20,
            "dead": [0, 2, 7, 14, 19, 0, 1, 6, 15, 20],
        }
    )


@pytest.mark.parametrize("header", ["Unit", "Einheit"])
@pytest.mark.parametrize("option", ["by", "compare"])
def test_doses_in_several_units_are_refused(header, option):
    with pytest.raises(assaystat.InputError, match="several units"):
        assaystat.dose(two_species(header, ["mg/L", "µg/L"]), **{option: "species"})


@pytest.mark.parametrize(
    ("units", "by"), [(["ug/l", "µg/L"], ["species"]), (["mg/L", "µg/L"], ["species", "Unit"])]
)
def test_one_unit_or_units_kept_apart_are_analysed(units, by):
    assert len(assaystat.dose(two_species("Unit", units), by=by, model="probit")["results"]) == 2
