import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import assaystat
from assaystat import InputError
from assaystat.analyses.outbreak.model_file import save_model
from assaystat.analyses.outbreak.warning_signs import SIGNS
from assaystat.cli import main
from assaystat.models.outbreak.agent_model import STANDARD, AgentModel, AgentProfile

EXAMPLE = ("7.6h", 79.2, 25, 79.2, 58.3)
TWO_AGENTS = AgentModel(
    ("A", "B"),
    (),
    ("Mean age",),
    np.array([[0, -4], [0, 0.1]]),
    (
        AgentProfile("A", 30, {"Mean age": 30}, {"Mean age": 10}),
        AgentProfile("B", 30, {"Mean age": 50}, {"Mean age": 10}),
    ),
    (2, 48),
    "Made up.",
)


def predict(*values, **options):
    return assaystat.outbreak.predict(**dict(zip(STANDARD, values, strict=False)), **options)


def text(report):
    return " ".join(note.text for note in report.notes)


@pytest.mark.parametrize("values", [EXAMPLE, ("456 min", "19/24", "25%", "79,2", "14 of 24")])
def test_the_papers_worked_example(values):
    report = predict(*values)
    assert report["ranking"].row(0) == ("Staphylococcus aureus", pytest.approx(0.827, abs=5e-4))
    assert "test first for Staphylococcus aureus" in report.answer
    for phrase in ("86.4%", "Japanese", "five or more", '"others" stands for Clostridium'):
        assert phrase in text(report)


def test_the_command_needs_no_file(capsys):
    assert main(["outbreak", "predict", "--incubation", "3d", "--fever", "6/10", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["tables"]["ranking"][0]["agent"] == "Campylobacter"


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (("40min", 46, None, 51, 58), "40 min is outside"),
        (("28d",), "28 days is outside"),
        (("7d", 95, 63, 9, 82), "7 days is outside"),
        (("24h", 20, 0, 55, 30), "unlike those that the model knows"),
    ],
)
def test_dangerous_cases_get_no_ranking(values, reason, tmp_path):
    report = predict(*values)
    assert report["ranking"].columns == ["agent", "probability"]
    assert report["ranking"].is_empty()
    assert reason in report.answer
    assert not report["profiles"]["compatible"].any()
    report.save(tmp_path / "report.html")


@pytest.mark.parametrize("sign", SIGNS)
def test_warning_signs_come_before_the_ranking(sign):
    report = predict(*EXAMPLE, **{sign: True})
    assert SIGNS[sign].causes in report.notes[0].text
    assert report["ranking"].equals(predict(*EXAMPLE)["ranking"])
    assert SIGNS[sign].causes in predict(**{sign: True}).notes[0].text


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ((), {}, "incubation="),
        ((7.6,), {}, "needs a unit"),
        (("0h",), {}, "above zero"),
        (("7h", 0.79, 0.25, 1), {}, "looks like a fraction"),
        (("7h", 120), {}, 'diarrhea=: "120" is not a percentage'),
        (("7h", "25/24"), {}, "is not a count"),
        (("7h", "0/0"), {}, "is not a count"),
        (("7h", 19, 6), {"patients": 24}, "Write 19/24"),
        (("7h",), {"patients": 0}, "number of patients"),
        (("7h",), {"value": "age=3"}, 'no further predictor "age"'),
        (("7h",), {"by": "year"}, "only to a file"),
    ],
)
def test_bad_values_are_named(values, options, message):
    with pytest.raises(InputError, match=message):
        predict(*values, **options)


def test_warnings_on_unrecorded_symptoms_and_few_patients():
    report = predict("12h", "3/3", None, "0.5%")
    assert "Not recorded: fever and abdominal pain" in text(report)
    assert "only 3 patients" in text(report)


def test_a_trained_model_has_the_same_guards(tmp_path):
    model = tmp_path / "model.json"
    save_model(TWO_AGENTS, model)
    expected = ("B", pytest.approx(1 / (1 + np.exp(-1))))
    assert predict("9h", model=model, value="mean_age=50")["ranking"].row(0) == expected
    assert "outside" in predict("3d", model=model, value="mean_age=50").answer
    assert "unlike" in predict("9h", model=model, value="mean_age=95").answer
    frame = pl.DataFrame({"incubation": ["9h"], "MEAN AGE": [50]})
    assert predict(data=frame, model=model)["ranking"].row(0)[1:] == expected


def test_a_model_without_predictors_gives_its_shares(tmp_path):
    profiles = (AgentProfile("A", 30, {}, {}), AgentProfile("B", 90, {}, {}))
    odds = np.log([[1, 3]])
    save_model(
        replace(TWO_AGENTS, predictors=(), coefficients=odds, profiles=profiles),
        tmp_path / "m.json",
    )
    assert predict("9h", model=tmp_path / "m.json")["ranking"].row(0) == ("B", pytest.approx(0.75))


def test_a_file_agrees_with_its_outbreaks_one_by_one(tmp_path):
    file = tmp_path / "outbreaks.csv"
    file.write_text(
        "Outbreak;Incubation (h);Diarrhoea %;Fever;Vomiting;Abdominal cramps;Bloody stools\n"
        "wedding;7,6;79,2;25;19/24;58,3;no\nschool;3d;95;;9;80;3/20\ncanteen;40 min;46;;51;58;\n"
    )
    report = predict(data=file)
    assert report["summary"]["outbreak"].to_list() == ["wedding", "school", "canteen"]
    assert report["summary"]["reason"].is_null().to_list() == [True, True, False]
    assert report.notes[0].text.startswith('"school". Bloody stools')
    school = report["ranking"].filter(outbreak="school")["probability"]
    np.testing.assert_allclose(school, predict("3d", 95, None, 9, 80)["ranking"]["probability"])
    report.save(tmp_path / "report.html")


def test_a_files_bad_cell_is_named():
    frame = pl.DataFrame({"incubation": ["8h", "12"], "fever": [20, 30]})
    with pytest.raises(InputError, match=r'row \d, column "incubation": "12" needs a unit'):
        predict(data=frame)
    assert predict(data=frame, unit="hours")["summary"].height == 2


def test_copenhagen_is_compatible_with_e_coli(validation):
    people = pl.read_csv(validation / "data/outbreak/copenhagen.csv")
    ill = people.filter(pl.any_horizontal(pl.col("diarrhoea", "bloody", "vomiting") == 1))
    shares = [
        f"{ill[n].sum()}/{ill[n].count()}" for n in ("diarrhoea", "fever", "vomiting", "abdo")
    ]
    report = predict(f"{ill['incubation'].mean()}h", *shares)
    assert report["ranking"].row(0) == ("Vibrio parahaemolyticus", pytest.approx(0.92, abs=0.01))
    assert "Escherichia coli" in report.answer
    assert "Salmonella" in text(report)


@pytest.mark.parametrize("option", [{"sheet": "2"}, {"fill_down": ["site"]}, {"as_written": True}])
def test_an_option_for_a_file_is_refused_without_one(option):
    with pytest.raises(InputError, match="applies only to a file"):
        predict(incubation="7.6h", **option)
