from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.stats import t

import assaystat
from assaystat import InputError
from assaystat.analyses.outbreak.model_file import save_model
from assaystat.models.outbreak.agent_model import STANDARD, AgentModel, AgentProfile
from assaystat.models.outbreak.published import PUBLISHED
from benchmarks.outbreaks import simulated

BETWEEN = ("22h", 95, 55, 30, 80)


def predict(*values, **options):
    return assaystat.outbreak.predict(**dict(zip(STANDARD, values, strict=False)), **options)


def support(*values, **options):
    return dict(predict(*values, **options)["pursue"].rows())


def own_model(folder, name, means, sd):
    profiles = tuple(
        AgentProfile(agent, count, {name: mean}, {name: sd})
        for agent, count, mean in zip("AB", (30, 10), means, strict=True)
    )
    model = AgentModel(("A", "B"), (), (name,), np.array([[0, -4], [0, 0.1]]), profiles, None, "")
    save_model(model, folder / "ours.json")
    return folder / "ours.json"


@pytest.mark.parametrize(
    ("values", "agent"),
    [
        (("14h", 98, 80, 35, 80), "Salmonella"),
        (("2h", 20, 0, 95, 40), "Bacillus cereus"),
        (("11h", 95, 3, 10, 75), "Bacillus cereus"),
        (("11h", 95, 3, 10, 75), "Clostridium perfringens"),
    ],
)
def test_agents_that_the_formula_hides_lead_the_answer(values, agent):
    report = predict(*values)
    assert agent != report["ranking"]["agent"].first()
    assert agent in report["pursue"]["agent"]
    assert ", then ".join(report["pursue"]["agent"]) in report.notes[0].text


def test_simulated_outbreaks_hold_their_agent():
    outbreaks = simulated(np.random.default_rng(2), 2000).with_columns(
        outbreak=pl.format("no. {}", pl.int_range(pl.len()))
    )
    listed = predict(data=outbreaks.drop("agent"))["pursue"]
    assert listed.join(outbreaks, ["outbreak", "agent"]).height >= 0.95 * 2000
    assert listed.height <= 2.6 * 2000
    assert "others" not in listed["agent"]


def test_the_record_on_published_outbreaks(validation):
    file = validation / "data/outbreak/published_profiles.csv"
    names = {"Vp": "Vib", "Noro": "Nor", "Cam": "Cam", "Sa": "Sta", "Sal": "Sal", "Cp": "Clo"}
    rows = pl.read_csv(file).join(predict(data=file)["summary"].drop("agent"), "outbreak")
    known = rows.filter(pl.col("agent").is_in(list(names))).select("agent", "pursue").rows()
    assert np.mean([names[agent] in listed for agent, listed in known]) >= 0.88
    assert np.mean([listed.count(";") + 1 for _, listed in known]) <= 2.6
    assert rows.filter(pl.col("pursue").is_null())["agent"].to_list() == ["methomyl"]


def test_no_list_outside_the_range_and_a_doubtful_one_where_nothing_fits():
    assert predict("40min", 46, None, 51, 58)["pursue"].is_empty()
    report = predict("24h", 20, 0, 55, 30)
    assert report["pursue"].height
    assert "only the nearest guess" in report.answer


def test_own_model_is_named_and_agrees_with_scipy(tmp_path):
    report = predict(model=own_model(tmp_path, "age", (30, 50), 10), value="age=44")
    counts = np.array([30, 10])
    weights = counts * t.pdf(44, 4, [30, 50], 10 * np.sqrt(1 + 1 / counts))
    assert dict(report["pursue"].rows()) == pytest.approx(
        dict(zip("AB", weights / weights.sum(), strict=True))
    )
    assert 'your own model "ours.json"' in report.notes[0].text


def test_own_model_lists_its_merged_agents(tmp_path):
    save_model(replace(PUBLISHED, origin="Ours."), tmp_path / "m.json")
    assert "Clostridium perfringens" in support("12h", 92, 5, 2, 60, model=tmp_path / "m.json")


def test_a_predictor_named_patients_is_used(tmp_path):
    model = own_model(tmp_path, "patients", (30, 50), 10)
    expected = ("B", pytest.approx(1 / (1 + np.exp(-1))))
    for given in (
        {"patients": 50},
        {"value": "patients=50"},
        {"data": pl.DataFrame({"patients": [50]})},
    ):
        assert predict(model=model, **given)["ranking"].row(0)[-2:] == expected


def test_few_patients_make_the_list_less_sure():
    values = ("60h", "100%", "67%", "0%", "100%")
    few, many = (support(*values, patients=n)["Campylobacter"] for n in (3, 300))
    assert few < many == support(*values)["Campylobacter"]


def test_a_median_counts_as_a_longer_mean_but_leaves_the_ranking():
    as_mean = support(f"{22 * np.exp(0.08)}h", *BETWEEN[1:])
    assert support(*BETWEEN, median=True) == pytest.approx(as_mean)
    assert predict(*BETWEEN, median=True)["ranking"].equals(predict(*BETWEEN)["ranking"])
    row = pl.DataFrame([BETWEEN], STANDARD, orient="row")
    for frame in (
        row.rename({"incubation": "Median incubation"}),
        row.with_columns(incubation_kind=pl.lit("median")),
    ):
        assert dict(predict(data=frame)["pursue"].drop("outbreak").rows()) == pytest.approx(as_mean)


def test_a_regions_mix_moves_the_list_and_rules_nothing_out():
    mix = ["salmonella=60", "E. coli=10", "Norovirus=30"]
    assert "Vibrio parahaemolyticus" in support(*BETWEEN)
    assert "Vibrio parahaemolyticus" not in support(*BETWEEN, mix=mix)
    assert "Staphylococcus aureus" in support("3h", 70, 20, 85, 60, mix=mix)
    assert "your mix" in predict(*BETWEEN, mix=mix).answer


@pytest.mark.parametrize(
    ("mix", "message"),
    [
        (["Listeria=3"], "not plainly one of"),
        (["C=3"], "not plainly one of"),
        (["Salmonella"], "AGENT=NUMBER"),
        (["Salmonella=-1"], "AGENT=NUMBER"),
        (["Salmonella=0"], "above zero"),
        (["Salmonella=1", "salm=2"], "twice"),
    ],
)
def test_a_bad_mix_is_refused(mix, message):
    with pytest.raises(InputError, match=message):
        predict(*BETWEEN, mix=mix)


def test_the_chance_shares_of_three_patients_are_not_called_foreign():
    shares = {"diarrhea": 33.3, "fever": 100, "vomiting": 0, "abdominal_pain": 33.3}
    few, many = (
        assaystat.outbreak.predict(incubation="60h", patients=n, **shares) for n in (3, 300)
    )
    assert "unlike those that the model knows" in " ".join(many.answer.split())
    assert few["ranking"]["agent"][0] == "Campylobacter"
    assert "one outbreak in five" in " ".join(few.answer.split())


def test_the_paper_s_probabilities_do_not_depend_on_the_patients():
    few, many = (
        assaystat.outbreak.predict(incubation="20h", diarrhea=100, vomiting=33.3, patients=n)
        for n in (3, 300)
    )
    assert few["ranking"].equals(many["ranking"])


def test_the_answer_says_why_an_agent_is_listed_that_its_profile_does_not_fit():
    diarrheal = " ".join(predict("11h", "45/48", "2/48", "4/48", 80, median=True).answer.split())
    assert "Bacillus cereus is listed for its diarrheal form" in diarrheal
    assert "not compatible" not in diarrheal
    assert "form" not in predict("3h", 37, 3, 70, 16).answer
    wedding = " ".join(predict("25.7h", 94.7, 63.2, 21.1, 92.1).answer.split())
    assert "calls Vibrio parahaemolyticus not compatible" in wedding
    assert "test for Diarrheagenic Escherichia coli only next" in wedding
