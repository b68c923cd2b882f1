import numpy as np
import polars as pl

import assaystat


def export():
    random, row = np.random.default_rng(0), np.arange(2400)
    year = 2016 + row // 300

    def tested(chosen, mean):
        mics = 2 ** np.ceil(random.normal(mean, 0.8, len(row)))
        return pl.Series(np.where(chosen, mics, np.nan)).fill_nan(None)

    return pl.DataFrame(
        {
            "year": year,
            "Ampicillin": tested(True, 1),
            "Meropenem": tested(row % 12 == 0, 3),
            "Colistin": tested(year == 2023, -1),
        }
    )


def rows(**options):
    summary = assaystat.screen(export(), jobs=1, **options)["summary"]
    return {row["drug"]: row for row in summary.iter_rows(named=True)}


def test_a_drug_tested_on_few_isolates_gets_no_cutoff_but_a_late_one_does():
    found = rows()
    assert found["Meropenem"]["ecoff"] is None
    assert "tested on only 8" in found["Meropenem"]["reason"]
    assert found["Ampicillin"]["cutoff_source"] == found["Colistin"]["cutoff_source"] == "local"


def test_a_given_cutoff_still_holds_for_it():
    given = pl.DataFrame({"drug": ["Meropenem"], "value": [0.125]})
    assert rows(cutoffs=given)["Meropenem"]["ecoff"] == 0.125
