import numpy as np
import pytest

from assaystat.core.result import Axis, Chart, Line, Note, Panel, Result, Table


@pytest.fixture(scope="session")
def chart():
    def make(text="Share", group=""):
        marks = [Line([0, 1], [0, 1], label=text)]
        panel = Panel(Axis(text, ticks={0: text}), Axis(text), marks, text)
        return Chart("share", text, lambda: [panel], text, group)

    return make


@pytest.fixture(scope="session")
def result(chart):
    estimates = {
        "term": ["slope", "empty"],
        "relation": ["=", "-inf"],
        "estimate": [1 / 3, -np.inf],
    }
    return Result(
        "A trend",
        (Note("info", "A remark."), Note("warning", "Take care."), Note("answer", "It rose.")),
        (
            Table("estimates", "Estimates", lambda: estimates, main=True),
            Table("counts", "Counts", lambda: {"year": [2019], "n": [12345]}),
        ),
        (chart(),),
        "By maximum likelihood.",
        {"version": "1.2", "options": {"ecoff": 0.06, "by": [], "time": None}},
    )


@pytest.fixture(scope="session")
def saying(chart):
    """A result that has the text in every place where a user's text can end up."""

    def make(text):
        return Result(
            text,
            (Note("answer", text), Note("warning", text, text), Note("info", text)),
            (Table("words", text, lambda: {text: [text]}, text, main=True),),
            (chart(text, text),),
            text,
            {"input": text},
        )

    return make
