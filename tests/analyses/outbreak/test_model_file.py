import json

import numpy as np
import pytest

from assaystat import InputError
from assaystat.analyses.outbreak.model_file import load_model, save_model
from assaystat.models.outbreak.published import PUBLISHED


@pytest.fixture
def saved(tmp_path):
    save_model(PUBLISHED, tmp_path / "model.json")
    return tmp_path / "model.json"


def test_a_saved_model_comes_back_whole(saved):
    loaded = load_model(saved)
    for name, value in vars(PUBLISHED).items():
        np.testing.assert_equal(getattr(loaded, name), value)


def test_an_input_is_never_overwritten(tmp_path):
    records = tmp_path / "records.csv"
    records.write_text("kept")
    with pytest.raises(InputError, match="is an input") as caught:
        save_model(PUBLISHED, records, [records])
    assert (records.read_text(), caught.value.option) == ("kept", "save")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "format version is 2"),
        ({"format": "report"}, "not written by"),
        ({"coefficients": [[0, 1]]}, "does not match the classes"),
        ({"coefficients": [[float("nan")] * 6] * 6}, '"coefficients" is missing or damaged'),
        ({"classes": "others"}, '"classes" is missing or damaged'),
        ({"classes": ["a"] * 6}, "twice"),
        ({"profiles": []}, '"profiles" does not match'),
        ({"profiles": [{"agent": "a"}]}, '"profiles" is missing or damaged'),
        ({"predictors": list("abcde")}, 'no mean of "a"'),
        ({"incubation_range": [9, 1]}, '"incubation_range" is missing or damaged'),
    ],
)
def test_a_damaged_model_is_explained(saved, change, message):
    saved.write_text(json.dumps(json.loads(saved.read_text()) | change))
    with pytest.raises(InputError, match=message):
        load_model(saved)


def test_other_files_are_refused(saved):
    saved.write_bytes(b"\x80\x04binary")
    for path, message in [
        (saved, "not JSON"),
        (saved.parent, "not a model"),
        (saved / "x", "not exist"),
    ]:
        with pytest.raises(InputError, match=message):
            load_model(path)
