"""Clean tables, simulated in the layouts that the commands read."""

from collections import Counter

import numpy as np

from .sheets import Sheet

YEARS = range(2018, 2023)
DILUTIONS = ["<=0.06", "0.125", "0.25", "0.5", "1", "2", "4", ">4"]
DOSES = [0, 6.25, 12.5, 25, 50, 100]
DRUGS = ["Ciprofloxacin", "Gentamicin"]
SYMPTOMS = ("diarrhea", "fever", "vomiting", "abdominal_pain")


def _columns(headers, rows):
    return dict(zip(headers, map(list, zip(*rows, strict=True)), strict=True))


def _mics(rng, size):
    steps = rng.normal(2, 0.8, size) + 4 * (rng.random(size) < 0.15)
    return [DILUTIONS[step] for step in steps.round().clip(0, 7).astype(int)]


def _counts(rng):
    found = Counter(_mics(rng, rng.integers(80, 200)))
    return [found[mic] for mic in DILUTIONS]


def isolates(rng):
    rows = [(year, mic) for year in YEARS for mic in _mics(rng, rng.integers(20, 40))]
    return Sheet(_columns(["year", "mic"], rows), {"year": "time", "mic": "mic"}, ("year",))


def counted_isolates(rng):
    rows = [(year, *pair) for year in YEARS for pair in zip(DILUTIONS, _counts(rng), strict=True)]
    options = {"year": "time", "mic": "mic", "count": "count"}
    return Sheet(_columns(options, rows), options, ("year",), ("count",))


def dilutions_across(rng):
    columns = _columns(["year", *DILUTIONS], [(year, *_counts(rng)) for year in YEARS])
    return Sheet(columns, {"year": "time"}, amounts=DILUTIONS, across=DILUTIONS)


def years_across(rng):
    years = {str(year): _counts(rng) for year in YEARS}
    return Sheet({"mic": DILUTIONS} | years, {"mic": "mic"}, amounts=(*years,), across=(*years,))


def distribution(rng):
    options = {"mic": "mic", "count": "count"}
    return Sheet({"mic": DILUTIONS, "count": _counts(rng)}, options, amounts=("count",))


def zones(rng):
    found = Counter(rng.normal(26, 2.5, 300).round().astype(int).tolist())
    options = {"zone": "zone", "count": "count"}
    return Sheet(_columns(options, sorted(found.items())), options, amounts=("count",))


def drugs_across(rng):
    years = [year for year in YEARS for _ in range(rng.integers(20, 30))]
    columns = {"year": years} | {drug: _mics(rng, len(years)) for drug in DRUGS}
    return Sheet(columns, {"year": "time"}, ("year",))


def drugs_down(rng):
    rows = [(drug, year, mic) for drug in DRUGS for year in YEARS for mic in _mics(rng, 20)]
    options = {"drug": "drug_column", "year": "time", "mic": "mic"}
    return Sheet(_columns(options, rows), options, ("drug", "year"))


def patients(rng):
    wards = [ward for ward in ("Medical", "Surgical", "Children") for _ in range(30)]
    stays = rng.gamma(3, 3, len(wards)).round(1).tolist()
    columns = {"ward": wards, "stay": stays, "mic": _mics(rng, len(wards))}
    return Sheet(columns, {"mic": "mic"}, ("ward",), ("stay",), given={"on": ["ward", "stay"]})


def counted_wards(rng):
    wards = ("Medical", "Surgical", "Children")
    rows = [(ward, *pair) for ward in wards for pair in zip(DILUTIONS, _counts(rng), strict=True)]
    columns, options = _columns(["ward", "mic", "count"], rows), {"mic": "mic", "count": "count"}
    return Sheet(columns, options, ("ward",), ("count",), given={"on": ["ward"]})


def _unaffected(dose):
    return 0.96 / (1 + (dose / 30) ** 2.5)


def vessels(rng):
    rows = [(dose, 20, int(rng.binomial(20, _unaffected(dose)))) for dose in np.repeat(DOSES, 3)]
    columns = _columns(["conc", "total", "alive"], [(float(dose), *rest) for dose, *rest in rows])
    options = {"conc": "dose", "total": "total", "alive": "alive"}
    return Sheet(columns, options, ("conc",), ("total", "alive"), percents=("conc",))


def mortality(rng):
    dead = [5.0 * int(rng.binomial(20, 1 - _unaffected(dose))) for dose in DOSES]
    columns = {"conc": DOSES, "total": [20] * len(DOSES), "mortality (%)": dead}
    options = {"conc": "dose", "total": "total"}
    return Sheet(columns, options, amounts=("mortality (%)",), percents=("mortality (%)",))


def _weights(rng, doses):
    return [round(float(rng.normal(10 + 40 * _unaffected(dose), 2)), 1) for dose in doses]


def weights(rng):
    doses = np.repeat(DOSES, 4).tolist()
    columns, options = {"conc": doses, "weight": _weights(rng, doses)}, {"conc": "dose"}
    return Sheet(columns, options | {"weight": "response"}, ("conc",), ("weight",))


def replicates_across(rng):
    replicates = {f"Rep {number}": _weights(rng, DOSES) for number in range(1, 5)}
    columns, given = {"conc": DOSES} | replicates, {"cells": "response"}
    return Sheet(columns, {"conc": "dose"}, across=(*replicates,), percents=("conc",), given=given)


def doses_across(rng):
    doses = {str(dose): _weights(rng, [dose] * 4) for dose in DOSES}
    columns, given = {"replicate": list("ABCD")} | doses, {"cells": "response"}
    return Sheet(columns, {"replicate": None}, amounts=(*doses,), given=given)


def _toxicity(rng, names):
    columns = {"species": names, "conc": rng.lognormal(3, 1, len(names)).round(2).tolist()}
    keys = ("species",) if len(set(names)) < len(names) else ()
    return Sheet(columns, {"species": "species", "conc": "value"}, keys, ("conc",))


def species_values(rng):
    return _toxicity(rng, [f"Daphnia {letter}" for letter in "abcdefghijkl"])


def repeated_species(rng):
    return _toxicity(rng, [f"Daphnia {letter}" for letter in "abcdefgh" for _ in range(3)])


def _yes_no(flags):
    return np.where(flags, "yes", "no").tolist()


def line_list(rng):
    attended = np.arange(60) < 52
    foods = {name: attended & (rng.random(60) < 0.6) for name in ("rice", "ham", "salad", "cake")}
    ill = attended & (rng.random(60) < np.where(foods["ham"], 0.75, 0.1))
    hours = rng.integers(1, 9, 60)
    columns = {
        "attended": _yes_no(attended),
        "ill": _yes_no(ill),
        "meal time": np.where(attended, "2024-06-15 13:00", "").tolist(),
        "onset": np.where(ill, [f"2024-06-15 {14 + each}:30" for each in hours], "").tolist(),
        "vomiting": _yes_no(ill & (rng.random(60) < 0.8)),
        "diarrhea": _yes_no(ill & (rng.random(60) < 0.6)),
    } | {name: _yes_no(ate) for name, ate in foods.items()}
    options = {"attended": "attended", "ill": "ill", "meal time": "meal", "onset": "onset"}
    symptoms = dict.fromkeys(("vomiting", "diarrhea"), "symptom")
    return Sheet(columns, options | symptoms | dict.fromkeys(foods))


def coded_line_list(rng):
    foods = {name: rng.random(50) < 0.6 for name in ("rice", "ham", "salad")}
    ill = rng.random(50) < np.where(foods["ham"], 0.75, 0.1)
    order = np.argsort(~ill, kind="stable")
    columns = {name: (1 * each[order]).tolist() for name, each in ({"ill": ill} | foods).items()}
    names = {"name": [f"Guest {number}" for number in range(50)]}
    options = {"name": None, "ill": "ill"} | dict.fromkeys(foods)
    return Sheet(names | columns, options, ("ill",), (*foods,))


def counted_people(rng):
    answers = ("yes", "no")
    rows = [
        (ill, ham, rice, int(rng.integers(20, 40) if ill == ham else rng.integers(2, 12)))
        for ill in answers
        for ham in answers
        for rice in answers
    ]
    options = {"ill": "ill", "ham": None, "rice": None, "count": "count"}
    return Sheet(_columns(options, rows), options, ("ill", "ham"), ("count",))


def _outbreaks(rng, label, names, hours, vomiting):
    size = len(names)
    shares = {name: rng.uniform(10, 90, size) for name in SYMPTOMS}
    shares["vomiting"] = rng.normal(vomiting, 15, size).clip(2, 98)
    numbers = {"incubation (h)": hours * rng.lognormal(0, 0.6, size)} | shares
    digits = rng.integers(2)
    columns = {label: names} | {name: each.round(digits).tolist() for name, each in numbers.items()}
    options = {label: label, "incubation (h)": "incubation"} | {name: name for name in SYMPTOMS}
    keys = (label,) if len(set(names)) < size else ()
    return Sheet(columns, options, keys, (*numbers,), percents=SYMPTOMS, given={"unit": "hours"})


def past_outbreaks(rng):
    agents = ["Salmonella"] * 30 + ["Staphylococcus aureus"] * 30
    return _outbreaks(rng, "agent", agents, np.repeat([20, 6], 30), np.repeat([40, 65], 30))


def new_outbreaks(rng):
    return _outbreaks(rng, "outbreak", [f"Party {letter}" for letter in "ABCDEF"], 12, 50)
