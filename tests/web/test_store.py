from io import BytesIO

import pytest

from assaystat.web import store
from assaystat.web.store import Submission, SubmissionStore


def add(kept, name):
    submission = Submission("dose", uploads={"data": kept.upload(name, BytesIO(b"x" * 10), ())})
    kept.add(submission)
    return submission.token


@pytest.mark.parametrize(("limit", "value"), [("MOST_SUBMISSIONS", 2), ("MOST_KEPT_BYTES", 25)])
def test_what_was_looked_at_longest_ago_is_deleted(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(store, limit, value)
    kept = SubmissionStore(tmp_path)
    first, second = add(kept, "a"), add(kept, "b")
    kept.find(first)
    add(kept, "c")
    assert kept.find(second) is None
    assert sorted(file.name for file in tmp_path.glob("*/*")) == ["a", "c"]


@pytest.mark.parametrize(
    ("sent", "name"),
    [
        ("../up/lab.csv", "lab.csv"),
        ("C:\\data\\lab.csv", "lab.csv"),
        ("..", "table"),
        ("aux.csv", "other_aux.csv"),
        ("--out.csv", "out.csv"),
        ("taken.csv", "other_taken.csv"),
        ("é" * 300, "é" * 100),
    ],
)
def test_an_upload_stays_in_its_folder(tmp_path, sent, name):
    kept = SubmissionStore(tmp_path)
    upload = kept.upload(sent, BytesIO(), ["taken.csv"])
    assert list(tmp_path.glob("*/*")) == [upload.path]
    assert kept.without_paths(f"Cannot read {upload.path}.") == f"Cannot read {name}."
