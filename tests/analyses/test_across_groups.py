import re
from pathlib import Path

import polars as pl

import assaystat
from assaystat.analyses.across_groups import across_groups
from assaystat.core.result import Conclusion

EXAMPLES = Path(__file__).parents[2] / "examples"
ROSE, STEADY = Conclusion(0, "It rose"), Conclusion(1, "Nothing moved")


def said(conclusions, failed=()):
    return [note.text for note in across_groups(conclusions, failed)]


def test_groups_are_gathered_by_conclusion_with_the_news_first():
    assert said({"a": [STEADY], "b": [ROSE], "c": [STEADY]}, ["d"]) == [
        "It rose in 1 of 4 groups: b.",
        "Nothing moved in 2 of 4 groups: a; c.",
        "No analysis was possible in 1 of 4 groups: d.",
    ]


def test_names_are_spared_where_they_would_not_help():
    many = {name: [ROSE] for name in "abcdefgh"}
    assert said(many) == ["It rose in each of the 8 groups."]
    assert said(many, ["i"])[0] == "It rose in 8 of 9 groups: a; b; c; d; e; f; and 2 more."
    assert said({"a": [ROSE]}) == said({"a": [], "b": []}, ["c"]) == []


def test_a_trend_by_groups_opens_across_them_and_links_to_each():
    report = assaystat.trend(EXAMPLES / "surveillance.csv", drug="Ciprofloxacin", by=["Organism"])
    assert report.notes[0].text == (
        "The isolates became less susceptible in 1 of 2 groups: Organism Escherichia coli."
    )
    overview, groups = report.to_html().split('id="groups"')
    for anchor, name in re.findall(r'<td[^>]*><a href="#(.*?)">(.*?)</a>', overview):
        assert re.search(f'id="{anchor}">\\s*<h3>Organism {name}<', groups)
    assert len(re.findall(r"<td[^>]*><a ", overview)) == 2


def test_cut_offs_by_groups_open_with_the_lowest():
    counts = [5, 60, 200, 60, 5]
    table = {
        "site": ["high"] * 5 + ["low"] * 5,
        "mic": [1.0, 2, 4, 8, 16, 0.125, 0.25, 0.5, 1, 2],
        "count": counts * 2,
    }
    report = assaystat.ecoff(pl.DataFrame(table), by=["site"], bootstrap=0)
    opening = [note.text for note in report.notes if note.text.startswith("The wild type ends")]
    assert opening[:2] == [
        "The wild type ends at 2 mg/L in 1 of 2 groups: site low.",
        "The wild type ends at 16 mg/L in 1 of 2 groups: site high.",
    ]


def test_a_regression_by_groups_says_where_a_factor_matters():
    mics = [1, 2, 2, 4] * 10
    table = {
        "site": ["a"] * 80 + ["b"] * 80,
        "ward": (["x"] * 40 + ["y"] * 40) * 2,
        "mic": mics + [2 * mic for mic in mics] + mics * 2,
    }
    report = assaystat.regress(pl.DataFrame(table), on=["ward"], by=["site"])
    texts = [note.text for note in report.notes]
    assert texts[0] == "The MIC varies with ward in 1 of 2 groups: site a."
    assert "No factor clearly shifts the MIC in 1 of 2 groups: site b." in texts
