"""Writing files so that a failure spoils nothing and no input is lost."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from assaystat.core.errors import InputError


def check_writable(path: Path, inputs: Collection[Path]) -> None:
    """Refuse a file that is an input, or that could not be written once its folder exists."""
    with _explained(path):
        if _exists(path):
            if any(source.exists() and path.samefile(source) for source in inputs):
                raise refusal(path, "it is an input of this analysis")
            if not path.is_file():
                raise refusal(path, "it is not an ordinary file")
            if not os.access(path, os.W_OK):
                raise refusal(path, "it is read-only")
        folder = next(parent for parent in _target(path).parents if parent.exists())
        if not folder.is_dir():
            raise refusal(path, f"{folder.name} is not a folder")
        if not os.access(folder, os.W_OK):
            raise refusal(path, "its folder is read-only")


def write_all(contents: Iterable[tuple[Path, bytes]]) -> None:
    """Write each file beside its place, and move them in only when all are complete."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents:
            with _explained(path):
                target = _target(path)
                target.parent.mkdir(parents=True, exist_ok=True)
                draft = drafts[path] = _hidden_beside(target)
                with draft.open("xb") as file:
                    if target.exists():
                        shutil.copymode(target, draft)
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
        _move_in(drafts)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _move_in(drafts: Mapping[Path, Path]) -> None:
    """All or none: if one file is locked, as Excel does on Windows, the old ones are put back."""
    old: list[Path] = []
    with ExitStack() as undo:
        for path, draft in drafts.items():
            with _explained(path):
                target = _target(path)
                if target.exists():
                    old.append(target.replace(_hidden_beside(target)))
                    undo.callback(old[-1].replace, target)
                else:
                    undo.callback(target.unlink, missing_ok=True)
                draft.replace(target)
        undo.pop_all()
    for path in old:
        with suppress(OSError):  # Windows may refuse while a virus scanner reads it
            path.unlink()


def _hidden_beside(path: Path) -> Path:
    return path.with_name(f".assaystat-{os.urandom(8).hex()}")


def expanded(path: str | os.PathLike[str]) -> Path:
    """The path with `~` filled in. Path.expanduser would raise on text such as "~5"."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def refusal(path: Path, reason: str) -> InputError:
    return InputError(f"Cannot write {path}: {reason}.", "out")


def _exists(path: Path) -> bool:
    """Unlike Path.exists, this lets the system refuse a name, such as one that is too long."""
    try:
        path.stat()
    except FileNotFoundError, NotADirectoryError:
        return False
    return True


def _target(path: Path) -> Path:
    """Where the bytes go, so that a symbolic link is written through and not replaced."""
    return Path(os.path.realpath(path))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise refusal(path, (error.strerror or str(error)).lower()) from error


def possible_inputs(values: Iterable[object]) -> Iterator[Path]:
    """Every value that could name a file, fixed against a later change of directory."""
    for value in values:
        if isinstance(value, list | tuple):
            yield from possible_inputs(value)
        elif isinstance(value, str | os.PathLike):
            yield expanded(value).absolute()
