"""Codes get their names, and the report by year still answers for all the years."""

import polars as pl

import assaystat


def export():
    """Resistance to all three drugs rises from 1 of 40 isolates to 31."""
    years = [2018 + at // 40 for at in range(160)]
    mics = ["64" if at % 40 <= 10 * (at // 40) else "1" for at in range(160)]
    return pl.DataFrame({"year": years, "organism": "eco", "AMC": mics, "CIP": mics, "GEN": mics})


def cutoffs(*drugs):
    return pl.DataFrame({"drug": ["CIP", "GEN", *drugs], "value": 8})


def test_names_follow_the_codes():
    report = assaystat.antibiogram(export(), cutoffs=cutoffs("AMC"))
    for name in ("susceptibility", "distribution"):
        first = report[name].select("drug", "drug_name", "species", "species_name").row(0)
        assert first == ("AMC", "amoxicillin-clavulanic acid", "eco", "Escherichia coli")
    assert "Of 160 isolates of Escherichia coli" in str(report)


def test_names_in_full_get_no_second_column():
    named = export().drop("AMC", "GEN", "organism").rename({"CIP": "Ciprofloxacine"})
    assert "drug_name" not in assaystat.antibiogram(named)["susceptibility"].columns


def test_eucasts_fixed_inhibitor_is_the_drug():
    given = cutoffs(*(f"Amoxicillin-clavulanic acid ({how})" for how in ("fixed", "ratio")))
    given = given.with_columns(value=pl.Series([8, 8, 8, 128]))
    found = assaystat.antibiogram(export(), cutoffs=given)["susceptibility"]
    assert found.select("drug", "source", "resistant").row(0) == ("AMC", "given cut-off", 64)


def test_by_year_keeps_the_multidrug_trend():
    whole, yearly = (
        assaystat.antibiogram(export(), cutoffs=cutoffs("AMC"), by=by) for by in ([], ["year"])
    )
    shares = yearly["multidrug"].filter(outcome="multidrug").sort("year")
    assert shares["isolates"].to_list() == [1, 11, 21, 31]
    assert yearly["multidrug_trend"].equals(whole["multidrug_trend"])
    assert "Of 160 isolates" in str(yearly)


def test_a_sensititre_code_takes_its_genus_breakpoint():
    given = pl.DataFrame({"drug": "GEN", "species": "Staphylococcus", "S": 2, "R": 2})
    coded = export().with_columns(organism=pl.lit("S.AUR"))
    found = assaystat.antibiogram(coded, breakpoints=given)["susceptibility"].filter(drug="GEN")
    assert found.select("species_name", "source").row(0) == ("Staphylococcus aureus", "breakpoints")


def test_a_disk_of_two_drugs_goes_by_their_sum_too():
    zones = pl.DataFrame({"AMC_ND20": [10, 18, 19, 25], "SXT_ND1_2": [6, 21, 22, 30]})
    drugs = ["Amoxicillin-clavulanic acid (fixed)"] * 2 + ["Trimethoprim-sulfamethoxazole"]
    given = pl.DataFrame(
        {"drug": drugs, "potency": [3, 30, 25], "ECOFF": [29, 19, 22], "unit": "mm"}
    )
    found = assaystat.antibiogram(zones, cutoffs=given)["susceptibility"]
    assert found.select("source", "resistant").rows() == [("given cut-off", 2)] * 2
