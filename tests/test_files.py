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


def test_a_locked_file_leaves_the_folder_as_it_was(tmp_path, monkeypatch):
    paths = [tmp_path / name for name in ("first", "new", "locked")]
    for path in paths[::2]:
        path.write_text("old")
    move = os.replace

    def replace(source, target):
        if paths[2] in (source, target):
            raise PermissionError(errno.EACCES, "In use")
        move(source, target)

    monkeypatch.setattr(os, "replace", replace)
    with pytest.raises(InputError, match="locked: in use"):
        write_all((path, b"new") for path in paths)
    assert {path: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(
        paths[::2], "old"
    )
