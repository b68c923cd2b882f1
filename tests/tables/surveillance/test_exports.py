from collections import Counter
from math import inf

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assaystat
from assaystat.core.errors import InputError
from assaystat.tables.columns.layout import find_measurements
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.measurements import read_measurements
from assaystat.tables.rows.tally import tally
from assaystat.tables.rows.time import read_time
from assaystat.tables.surveillance.export import read_export
from assaystat.tables.surveillance.layouts import GivenColumns
from assaystat.tables.surveillance.problems import MOST_LISTED
from assaystat.tables.surveillance.selection import IsolateChoice


@pytest.fixture
def export(write):
    return lambda text, **options: read_export(open_table(write(text)), **options)


def sizes(export):
    return {
        (
            each.drug,
            each.species,
            each.potency if each.layout.zones else "MIC",
        ): each.rows.count.sum()
        for each in export.results
    }


def intervals(rows, layout):
    read, found = read_measurements(rows, layout, False, True), Counter()
    for low, high, count in zip(read.low, read.high, rows.count, strict=True):
        if low <= high:
            found[low, high] += count
    return found


def problems(export):
    return [(each.kind, each.row, each.column, each.value) for each in export.problems]


def notes(export):
    return " ".join(note.text for note in export.notes)


SENSITITRE = "1,,,2020-01-02,,,A,P,,E.COL" + "," * 31
LAYOUTS = {
    "pairs": "CIP Equiv,CIP Rslt,CIP Concl,AMP Equiv,AMP Rslt\n<=,0.25,S,=,4\n>,2,R,,",
    "intervals": "CIP_SIGN,CIP_MIC,CIP_START,CIP_to,AMP_MIC\n<=,0.25,0,0.25,4\n>,2,2,Inf,",
    "bare": "id,age,month,ESBL,CIP,AMP\n1,4,1,0,<=0.25,4\n2,8,2,1,>2,",
    "two headers": ",CIP,,AMP,\nid,Sign,MIC,Sign,MIC\n1,<=,0.25,=,4\n2,>,2,,",
    "merged names": "id,CIP,CIP,AMP,AMP\n1,<=,0.25,=,4\n2,>,2,,",
    "whonet": "AGE,CIP_NM,AMP_EE\n4,<=.25,4\n8,>2,",
    "units": "id,CIP (mg/L),MIC_AMP\n1,<=0.25,4\n2,>2,",
    "long": "drug,sign,result\nCIP,<=,0.25\nAMP,=,4\ncip,>,2\nTET,,",
    "across dilutions": "drug,<=0.25,1,4,>2\nCIP,1,,,1\nAMP,,,1,",
    "counts under drugs": "MIC,CIP,AMP\n<=0.25,1,0\n4,0,1\n>2,1,0",
    "triplets": f"{SENSITITRE}CIP,<= 0.25,SUSC,AMP, = 4,SUSC,TET,> 8,RESIST\n"
    f"{SENSITITRE}TET,> 8,RESIST,CIP,> 2,RESIST,,,",
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_results_whole_and_by_drug(name, write):
    source = open_table(write(LAYOUTS[name]))
    expected = {"CIP": {(-inf, -2): 1, (1, inf): 1}, "AMP": {(1, 2): 1}}
    if name == "triplets":
        expected["TET"] = {(3, inf): 2}
    found = {each.drug: intervals(each.rows, each.layout) for each in read_export(source).results}
    assert found == expected
    assert [each.drug for each in read_export(source, drugs=["cip"]).results] == ["CIP"]
    for drug in expected:
        layout = find_measurements(source, drug=drug)
        rows = tally(layout.source, layout.columns, count=layout.count)
        assert intervals(rows, layout) == expected[drug]


def test_a_laboratorys_own_long_table(export):
    text = "bug,abx,op,reading\nE. coli,CIP,<=,1\nK. pneumoniae,CIP,>,2"
    found = export(text, columns=GivenColumns(drug="abx", mic="reading", sign="op"))
    assert sizes(found) == {("CIP", "E. coli", "MIC"): 1, ("CIP", "K. pneumoniae", "MIC"): 1}
    with pytest.raises(InputError, match="mic= or zone="):
        export(text, columns=GivenColumns(drug="abx"))


def test_unknown_names_are_judged_by_their_values():
    frame = pl.DataFrame({
        "clinic": [1, 2, 3, 4] * 5, "Newdrug": [1, 2, 4, 16] * 5, "icu": [0, 1] * 10,
        "Other": ["<=1", "2"] * 10, "Ampicillin": [6, 21, 23, 25] * 5, "temp": [36, 37, 38, 39] * 5,
    })  # fmt: skip
    found = read_export(open_table(frame))
    assert set(sizes(found)) == {
        ("Newdrug", "", "MIC"),
        ("Other", "", "MIC"),
        ("Ampicillin", "", ""),
    }
    assert '"clinic", "icu", "temp"' in notes(found)
    assert find_measurements(open_table(frame), drug="ampicillin").zones


@pytest.mark.parametrize(
    "text",
    [
        "drug,result,unit,potency\nFOX,16,mg/L,\nFOX,16,mm,30\nFOX,20,mm,30 "
        "µg\nFOX,16,mm,10\nAMP,9,mm,",
        "drug,MIC,Disk (mm),potency\nFOX,16,,\nFOX,,16,30\nFOX,,20,30\nFOX,,16,10\nAMP,,9,",
        "FOX_NM,FOX_ND30,FOX 10 µg,AMP zone\n16,16,16,9\n,20,,",
    ],
)
def test_mics_zones_and_potencies_stay_apart(text, export, write):
    expected = {
        ("FOX", "", "MIC"): 1,
        ("FOX", "", "30"): 2,
        ("FOX", "", "10"): 1,
        ("AMP", "", ""): 1,
    }
    assert sizes(export(text)) == expected
    assert find_measurements(open_table(write(text)), drug="AMP").zones
    assert not find_measurements(open_table(write(text)), drug="FOX").zones


def test_two_columns_of_one_drug_go_by_their_headers(export):
    assert [each.drug for each in export("PEN_NM,PEN_NE\n1,1.5").results] == ["PEN_NM", "PEN_NE"]


def test_genus_and_species_are_read_together(export, read, write):
    text = (
        "Genus,Species,CIP MIC\nEscherichia,coli,1\nCampylobacter,coli,1\nEscherichia,E. "
        "coli,2\n,,1"
    )
    by_species = {species: size for (_, species, _), size in sizes(export(text)).items()}
    assert by_species == {"Escherichia coli": 2, "Campylobacter coli": 1, "": 1}
    with pytest.raises(InputError, match=r'"Genus".*several species'):
        read(write(text))


def test_bad_cells_are_listed_and_the_rest_read(export):
    found = export(
        "id,date,AMC\nA,2020-01-05,8/4\nB,2020-01-06,4-Aug\nC,2020-02-31,2\na ,2021-01-01,2.5\n"
        "E,2021-01-02,-1\nF,2021-01-03,TRM\nG,2021-01-04,4"
    )
    assert problems(found) == [
        ("unreadable cell", 4, "date", "2020-02-31"),
        ("duplicate", 5, "id", "a"),
        ("unreadable cell", 3, "AMC", "4-Aug"),
        ("unreadable cell", 6, "AMC", "-1"),
        ("not a dilution", 5, "AMC", "2.5"),
    ]
    (only,) = found.results
    assert intervals(only.rows, only.layout) == {(2, 3): 1, (1, 2): 1}
    assert set(read_time(only.rows, "date")) == {2020, 2021}
    for part in ("1 with an unreadable time", '1 with "TRM"', "may bias the rest"):
        assert part in notes(found)


def test_the_list_is_capped_and_says_so(export):
    found = export("CIP MIC\n" + "1\n2\nx1\n" * (MOST_LISTED + 7))
    assert len(found.problems) == MOST_LISTED
    assert "unreadable cell, 7" in notes(found)


def test_a_drug_that_is_wrong_as_a_whole_fails_alone(export):
    good, logged = export("AMP,CIP\n" + "<=0.25,-6\n16,1\n32,2\n" * 4).results
    assert intervals(good.rows, good.layout).total() == 12
    with pytest.raises(InputError, match="log2="):
        intervals(logged.rows, logged.layout)


def test_stray_panels_but_not_rare_results_or_a_years_own_panel(export):
    usual = "2020,<=1\n" * 200 + "2020,2\n" * 100 + "2020,4\n" * 30 + "2020,8\n" * 15
    found = export(f"year,CIP MIC\n2020,>2\n2020,>8\n2020,<=4\n2021,>4\n2021,<=1\n{usual}")
    assert problems(found) == [
        ("stray panel", 2, "CIP MIC", ">2"),
        ("stray panel", 4, "CIP MIC", "<=4"),
    ]


def test_stripped_signs_are_listed(export):
    found = export("CIP MIC\n8\n" + "4\n" * 8 + "2\n" * 30 + "1\n" * 400)
    assert problems(found) == [("stripped signs", 41, "CIP MIC", "1")]


@pytest.mark.parametrize(
    ("header", "cells", "time"),
    [
        ("DATE_BIRTH,SPEC_DATE,DATE_DATA", "1/1/1990,1/1/2020,1/1/2021", "SPEC_DATE"),
        ("Date,Collection date", "1/1/2021,1/1/2020", "Collection date"),
        ("Time", "13:03", None),
    ],
)
def test_the_choice_of_time(header, cells, time, export):
    found = export(f"{header},CIP\n{cells},<=1")
    assert found.time == time
    assert ("time=" in notes(found)) == (time is None)


def test_periods_counts_filters_and_kept_columns(export):
    text = (
        ""
        "date,Ward,lab,CIP,count\n15/01/2020,A,x,<=1,2\n01/03/2020,A,x,<=1,3\n1/4/2020,B,x,2,1\n1/4/2020,B,y,2,9"
    )
    found = export(text, period="quarter", keep={"adjust": ["ward"]}, where=["lab=x"])
    rows = found.results[0].rows
    assert found.keep == {"ward": "Ward"}
    assert (read_time(rows, "date", "quarter").tolist(), rows.count.tolist()) == (
        [2020, 2020.25],
        [5, 1],
    )
    assert rows.text("Ward")[0] == ["A", "B"]


FIRST = IsolateChoice(first_isolate=True)


def test_errors_name_their_option(export):
    text = "date,CIP\n01/03/2020,<=1\n02/05/2020,2"
    for options, flag in [
        ({"choice": FIRST}, "patient="),
        ({"period": "month"}, "day_first="),
        ({"drugs": ["TET"]}, "drug="),
        ({"keep": {"cluster": ["farm"]}}, "cluster="),
    ]:
        with pytest.raises(InputError, match=flag):
            export(text, **options)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["p", "q", ""]),
            st.sampled_from(["eco", "sau"]),
            st.sampled_from(["2020-03-09", "2020-03-02", "2020-01-30", "2021-01-01"]),
        ),
        min_size=1,
        max_size=12,
    ),
    st.booleans(),
)
def test_first_isolates_agree_with_a_plain_loop(isolates, long):
    earliest = {}
    for number, (patient, species, date) in sorted(enumerate(isolates), key=lambda one: one[1][2]):
        earliest.setdefault((patient or number, species, date[:4]), str(number))
    frame = pl.DataFrame(isolates, ["patient", "organism", "date"], orient="row")
    frame = frame.with_row_index("id").with_columns(CIP=pl.lit("<=1"), AMP=pl.lit("<=1"))
    if long:
        frame = frame.unpivot(["CIP", "AMP"], index=frame.columns[:4], variable_name="drug")
    found = read_export(open_table(frame), choice=FIRST, keep={"by": ["id"]})
    kept = Counter(name for each in found.results for name in each.rows.text("id")[0])
    assert kept == dict.fromkeys(earliest.values(), 2)
    offered = "first_isolate=" in notes(read_export(open_table(frame)))
    assert offered == (len(earliest) < len(isolates))


def test_the_example(examples):
    found = read_export(open_table(examples / "surveillance.csv"))
    assert (len(found.results), sum(sizes(found).values())) == (12, 6 * 1500)
    assert found.time == "Collection date"


def test_a_choice_of_times_is_left_to_the_user():
    dates = {"admission date": ["2020-12-30", "2021-06-01"], "report date": ["2021-01-04"] * 2}
    table = pl.DataFrame({"patient": "p1", **dates, "ampicillin MIC": ["2", ">32"]})
    with pytest.raises(InputError, match="could say when the isolates were collected"):
        assaystat.antibiogram(table)
    with pytest.raises(InputError, match="could say when the isolates were collected"):
        assaystat.regress(table, first_isolate=True)
    assert (
        "Counted 2 isolates"
        in assaystat.regress(table, first_isolate=True, time="admission date").answer
    )
    assert "Counted 1 isolate" in assaystat.regress(table, first_isolate=True, time="none").answer
