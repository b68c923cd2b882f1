import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

import assaystat
from assaystat import InputError
from assaystat.analyses.outbreak.model_file import load_model, save_model
from assaystat.models.outbreak import training

train, predict = assaystat.outbreak.train, assaystat.outbreak.predict
CASES = Path(__file__).parents[2] / "cases" / "outbreak"
VALUES = ["incubation_hours", "diarrhea", "fever", "vomiting", "abdominal_pain"]
WORKED = {"diarrhea": 79.2, "fever": 25, "vomiting": 79.2, "abdominal_pain": 58.3}


@pytest.fixture(scope="module")
def records(examples):
    return pl.read_csv(examples / "outbreaks_simulated.csv")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return tmp_path_factory.mktemp("train") / "model.json"


@pytest.fixture(scope="module")
def report(records, saved):
    return train(records, save=saved)


@pytest.fixture(scope="module")
def small(records):
    return records.head(101)


def said(report):
    return " ".join(note.text for note in report.notes)


def peer(records, report):
    names = report["confusion"]["agent"].to_list()
    classes = [names.index(agent) if agent in names else 0 for agent in records["agent"]]
    return names, np.array(classes), sm.add_constant(records[VALUES].to_numpy())


def test_estimates_match_statsmodels(records, report):
    _, classes, features = peer(records, report)
    theirs, ours = sm.MNLogit(classes, features).fit(disp=0), report["estimates"]
    assert ours["estimate"].to_numpy() == pytest.approx(theirs.params.ravel("F"), abs=1e-4)
    assert ours["se"].to_numpy() == pytest.approx(theirs.bse.ravel("F"), rel=1e-4)
    assert report["summary"].select("loglik", "aic").row(0) == pytest.approx(
        (theirs.llf, theirs.aic)
    )


def test_a_small_department_is_scored_on_its_four_agents():
    report = train(CASES / "small_department.csv", agent="Pathogen")
    sizes = {"Bacillus cereus": 26, "C. perfringens": 21, "Norovirus": 21, "Salmonella": 17}
    assert dict(report["agreement"].select("agent", "n").rows()) == sizes | {"Total": 85}
    each = report["predictions"]
    right = (each["agent"] == each["predicted"]).mean()
    assert 0.88 < right < 0.97  # a search refitted without each outbreak in turn gives 80 of 85
    assert f"the true agent first in {right:.1%}" in report.answer


def test_others_is_never_the_true_agent():
    report = train(CASES / "small_department.csv", agent="Pathogen", min_outbreaks=25)
    assert f"the true agent first in {26 / 85:.1%}" in report.answer
    assert "counts 59 outbreaks as missed" in report.answer
    assert report["predictions"]["rank"].null_count() == 59
    assert report["validation"]["class_first"].min() > 0.95


def test_the_headline_repeats_the_choice(report, saved):
    once, nested = report["validation"]["first"]
    each = report["predictions"]
    assert once != nested == pytest.approx((each["agent"] == each["predicted"]).mean())
    assert report["summary"]["agreement"][0] == report["agreement"]["first"][-1] == nested
    assert f"first in {nested:.1%}" in report.answer
    assert f"first in {nested:.1%}" in load_model(saved).origin


@pytest.mark.parametrize(
    ("counts", "classes"),
    [([20, 20, 3, 2, 1], 4), ([20, 20, 1], 3), ([9] * 12 + [8] * 5, 13), ([8] * 15, 15)],
)
def test_the_merging_suits_the_file(counts, classes):
    agent = np.arange(len(counts)).repeat(counts)
    x = np.random.default_rng(0).normal(agent)
    report = train(pl.DataFrame({"agent": [f"agent {a}" for a in agent], "x": x}), predictor=["x"])
    assert report["summary"]["classes"][0] == classes


def test_the_tables_follow_from_the_predictions(report):
    names, each = report["confusion"]["agent"].to_list(), report["predictions"]
    assert report["agreement"]["n"].to_list() == [23, 139, 138, 112, 73, 44, 529]
    own = each.filter(pl.col("class") == "Salmonella")
    chances = own[names].to_numpy()
    ahead = (chances > own["Salmonella"].to_numpy()[:, None]).sum(axis=1)
    clear = np.diff(np.sort(chances))[:, -1] >= 0.5
    shares = [np.mean(ahead < places) for places in (1, 2, 3)]
    expected = (73, *shares, clear.sum(), np.mean(ahead[clear] == 0))
    assert report["agreement"].row(4)[1:] == pytest.approx(expected)
    assert report["confusion"].row(4)[1:] == tuple(np.bincount(chances.argmax(1), minlength=6))
    bands = report["calibration"]
    assert (bands["predictions"] * bands["observed"]).sum() == pytest.approx(529)
    assert bands["predicted"].is_between(bands["from"], bands["to"]).all()


def test_periods(small):
    dated = small.with_columns(year=pl.Series([1970] * 50 + [1980, 1999] * 25 + [None]))
    periods = train(dated, period_start=[1980])["periods"]
    assert periods["period"].to_list() == ["1970", "1980-1999", "(missing)", "Total"]
    assert periods["n"].to_list() == [50, 50, 1, 101]


def test_separation_is_penalised_and_said(small):
    report = train(small, min_outbreaks=5)
    assert "penalised fit" in said(report)
    assert report["summary"]["penalised"][0]
    assert set(report["estimates"]["relation"]) == {"="}
    assert report["estimates"]["p_value"].null_count() == len(report["estimates"])


def test_repeating_the_selection_shows_up_noise():
    found = []
    for seed in range(8):
        noise = pl.DataFrame(np.random.default_rng(seed).normal(size=(50, 20)))
        data = noise.with_columns(agent=pl.Series(["a", "b"] * 25))
        found.append(train(data, predictor=noise.columns)["validation"]["first"])
    once, nested = np.mean(found, axis=0)
    assert once > 0.58
    assert nested == pytest.approx(0.5, abs=0.07)


def test_the_saved_model_predicts_as_it_was_fitted(records, report, saved):
    names, classes, features = peer(records, report)
    expected = sm.MNLogit(classes, features).fit(disp=0).predict([[1, 7.6, *WORKED.values()]])[0]
    ranking = predict(incubation="7.6h", model=saved, **WORKED)["ranking"]
    assert dict(ranking.rows()) == pytest.approx(dict(zip(names, expected, strict=True)), abs=1e-5)
    assert predict(records, model=saved)["summary"]["reason"].is_not_null().mean() <= 0.02


@pytest.mark.usefixtures("report")
@pytest.mark.parametrize(
    "values",
    [
        {"incubation": "40min", "diarrhea": 46, "vomiting": 51, "abdominal_pain": 58},
        {"incubation": "28d", **WORKED},
        {"incubation": "24h", "diarrhea": 20, "fever": 0, "vomiting": 55, "abdominal_pain": 30},
    ],
)
def test_the_saved_model_has_the_guards(saved, values):
    assert predict(model=saved, **values)["ranking"].is_empty()


def test_a_model_of_format_1_keeps_opening(reference):
    model = reference / "outbreak_model_v1.json"
    assert '"version": 1,' in model.read_text()
    ranking = predict(incubation="7.6h", model=model, **WORKED)["ranking"]
    assert ranking.row(0) == ("Staphylococcus aureus", pytest.approx(0.994771, abs=1e-6))


def test_a_released_model_with_levels_loads_whole_and_ranks_the_same(reference, tmp_path):
    """The file and the probabilities are from commit c6ae829."""
    model = reference / "outbreak_model_v1_seasons.json"
    save_model(load_model(model), tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(model.read_text())
    shares = {"diarrhea": 80, "fever": 50, "vomiting": 40, "abdominal_pain": 60}
    ranking = predict(model=model, incubation="30h", value=["season=winter"], **shares)["ranking"]
    released = {
        "Norovirus": 0.9121590219,
        "Salmonella": 0.0789364438,
        "Vibrio parahaemolyticus": 0.0041353805,
        "others": 0.0037774228,
        "Campylobacter": 0.0009917310,
        "Staphylococcus aureus": 0,
    }
    assert ranking["agent"].to_list() == list(released)
    assert ranking["probability"].to_list() == pytest.approx(list(released.values()), abs=1e-9)


def test_the_input_is_never_overwritten(examples, tmp_path):
    data = tmp_path / "records.csv"
    shutil.copy(examples / "outbreaks_simulated.csv", data)
    (tmp_path / "link.json").symlink_to(data)
    for target in (data, tmp_path / "link.json"):
        with pytest.raises(InputError, match="is an input"):
            train(data, save=target, where=["year=1954", "year=1955"], min_outbreaks=3)
    assert data.read_bytes() == (examples / "outbreaks_simulated.csv").read_bytes()


def test_further_predictors_reach_predict(tmp_path):
    random = np.random.default_rng(0)
    viral = np.arange(120) % 2 == 0
    data = pl.DataFrame(
        {
            "agent": np.where(viral, "virus", "bacterium"),
            "age": random.normal(40 + 10 * viral, 10),
            "season": np.where(random.random(120) < 0.2 + 0.6 * viral, "winter", "summer"),
            "country": ["here"] * 120,
        }
    )
    report = train(data, predictor=data.columns[1:], save=tmp_path / "m.json")
    assert "repeat of other predictors: country" in said(report)
    features = np.column_stack([np.ones(120), data["age"], data["season"] == "winter"])
    expected = sm.Logit(viral, features).fit(disp=0).predict([[1, 55, 1]])[0]
    ranking = predict(model=tmp_path / "m.json", value=["age=55", "season=Winter"])["ranking"]
    assert ranking.row(0) == ("virus", pytest.approx(expected, abs=1e-5))
    in_a_file = predict(
        pl.DataFrame({"age": [55], "season": ["winter"]}), model=tmp_path / "m.json"
    )
    assert in_a_file["ranking"]["probability"][0] == pytest.approx(expected, abs=1e-5)
    with pytest.raises(InputError, match='not "wintr"'):
        predict(model=tmp_path / "m.json", value=["season=wintr"])


def test_one_wild_time_is_named_and_does_not_widen_the_range(small, tmp_path):
    wild = small.clone()
    wild[0, "incubation_hours"] = 2_000
    assert "Check the incubation time of" in said(train(wild, save=tmp_path / "m.json"))
    assert predict(incubation="28d", model=tmp_path / "m.json", **WORKED)["ranking"].is_empty()


def test_rows_are_accounted_for(small):
    gaps = small.with_columns(patients=pl.Series([3] + [200] * 100))
    gaps[1, "agent"], gaps[2, "fever"] = "unknown", None
    text = said(train(gaps, min_outbreaks=10))
    assert "used 98, left out: 1 with no known agent; 1 with fewer than 5 patients; 1 with" in text
    assert train(gaps, min_outbreaks=10, without=["fever"])["summary"]["n"][0] == 99


def test_a_misspelt_agent_is_queried(small):
    typed = small.clone()
    typed[0, "agent"] = "Campylobactor"
    assert 'If it means "Campylobacter"' in said(train(typed, min_outbreaks=10))


def test_large_sets_use_folds(records, monkeypatch):
    monkeypatch.setattr(training, "MOST_LEFT_OUT", 500)
    report = train(records)
    assert report["validation"]["folds"].to_list() == [10, 10]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (pl.col("agent"), {"min_outbreaks": 90}, "Lower min_outbreaks="),
        (pl.lit("Norovirus").alias("agent"), {}, "Training needs two"),
        (pl.lit(140).alias("fever"), {}, 'column "fever": "140" is not a percentage'),
        (pl.col(VALUES[1:]) / 100, {}, "looks like a fraction"),
        (pl.col("agent"), {"predictor": ["agent"]}, "both the agent and a predictor"),
        (pl.col("agent"), {"by": ["year"], "save": "m.json"}, "one model"),
        (pl.col("incubation_hours").alias("delay"), {"incubation": "delay"}, "needs a unit"),
    ],
)
def test_refusals(small, change, options, message):
    with pytest.raises(InputError, match=message):
        train(small.with_columns(change), **options)
