"""How often a small outbreak's dish is named, lost or asked about, whatever the headers say.

Each of six foods is eaten by half of the guests. The first makes 60% to 95% of its eaters ill, and
2% to 10% of the others fall ill too. The second is often eaten with it. The four symptoms have
plain headers. A consequence follows in 30% to 95% of the ill, and in up to 6% of the well.

In a tidy list the foods stand together in any order, before or after the symptoms. The consequence
is equally often first, last, or between the two groups. A shuffled list has no order.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from assaystat import InputError, outbreak

OUTCOMES = ("Dish leads", "Asked", "Dish lost", "Consequence named", "Another food or none")
HEADER = ("Dish", "Consequence", "Columns", "Guests", *OUTCOMES)
RUNS = 100
_HEADERS = (
    ("Rice salad", "Off work", "tidy"),
    ("Kibbeh", "Off work", "tidy"),
    ("Pork stomach", "Off work", "tidy"),
    ("Goat stomach", "Off work", "tidy"),
    ("Rice salad", "Krankgeschrieben", "tidy"),
    ("Kibbeh", "Krankgeschrieben", "tidy"),
    ("Kibbeh", "Krankgeschrieben", "shuffled"),
)
_SYMPTOMS = {"diarrhea": 0.85, "vomiting": 0.5, "fever": 0.3, "abdominal pain": 0.7}


def run() -> Iterator[tuple[str, ...]]:
    for dish, consequence, order in _HEADERS:
        for guests in (20, 40, 80):
            random = np.random.default_rng(guests)
            lists = (_line_list(random, guests, dish, consequence) for _ in range(RUNS))
            places = np.random.default_rng(guests + 1)
            arranged = (_arranged(each, places, order) for each in lists)
            found = Counter(_outcome(each, dish, consequence) for each in arranged)
            shares = (f"{found[outcome] / RUNS:.0%}" for outcome in OUTCOMES)
            yield dish, consequence, order, str(guests), *shares


def _arranged(table: pl.DataFrame, random: np.random.Generator, order: str) -> pl.DataFrame:
    if order == "shuffled":
        return table.select(random.permutation(table.columns).tolist())
    ill, *middle, consequence = table.columns
    foods = random.permutation([each for each in middle if each not in _SYMPTOMS]).tolist()
    groups = [foods, list(_SYMPTOMS)][:: random.choice([1, -1])]
    groups.insert(random.integers(3), [consequence])
    return table.select(ill, *[*group for group in groups])


def _line_list(random: np.random.Generator, size: int, dish: str, consequence: str) -> pl.DataFrame:
    def yes(chance):
        return random.random(size) < chance

    ate = yes(0.5)
    ill = yes(np.where(ate, random.uniform(0.6, 0.95), random.uniform(0.02, 0.1)))
    columns = {"ill": ill, dish: ate, "Fattoush": yes(np.where(ate, 0.75, 0.25))}
    columns |= {name: yes(0.5) for name in ("Labneh", "Falafel", "Baklava", "Ayran")}
    columns |= {name: yes(ill * chance) for name, chance in _SYMPTOMS.items()}
    columns[consequence] = yes(np.where(ill, random.uniform(0.3, 0.95), random.uniform(0, 0.06)))
    return pl.DataFrame(columns)


def _outcome(table: pl.DataFrame, dish: str, consequence: str) -> str:
    try:
        report = outbreak.investigate(table)
    except InputError:
        return "Asked"
    leading = report["summary"][0, "leading_exposure"]
    if leading == consequence:
        return "Consequence named"
    if dish not in report["exposures"]["exposure"]:
        return "Dish lost"
    return "Dish leads" if leading == dish else "Another food or none"
