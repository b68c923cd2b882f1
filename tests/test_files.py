import errno
import os

import pytest

from assaystat.core.errors import InputError
from assaystat.core.files import write_all


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(OSError(errno.ENOSPC, "No space left"), InputError), (KeyboardInterrupt, KeyboardInterrupt)],
)
def test_a_failure_on_the_second_file_leaves_both_whole(tmp_path, monkeypatch, failure, seen):
    paths = [tmp_path / "a", tmp_path / "b"]
    for path in paths:
        path.write_text("old")
    calls = []

    def fsync(descriptor):
        calls.append(descriptor)
        if len(calls) == 2:
            raise failure

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(seen):
        write_all((path, b"new") for path in paths)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old", "old"]


def test_a_link_is_written_through_and_a_private_file_stays_private(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    write_all([(link, b"new")])
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)
