"""What the server holds for its user, within limits, in a folder that goes when it stops."""

import asyncio
import hashlib
import ntpath
import os
import re
import secrets
import shutil
import tempfile
import weakref
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from assaystat.core.errors import InputError
from assaystat.web.fields import Entries
from assaystat.web.preview import Preview
from assaystat.web.workers import Progress

MOST_UPLOAD_BYTES = 200_000_000
MOST_KEPT_BYTES = 1_000_000_000
MOST_SUBMISSIONS = 100


class Folder:
    """A folder that is deleted with the last reference to it."""

    def __init__(self, parent: Path) -> None:
        self.path = Path(tempfile.mkdtemp(dir=parent))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)

    def size(self) -> int:
        # A worker may be moving a hidden draft into place.
        return sum(file.stat().st_size for file in self.path.glob("[!.]*"))


@dataclass(frozen=True)
class Upload:
    """Uploads are equal if their names and contents are."""

    folder: Folder = field(compare=False)
    name: str
    digest: bytes
    was_pasted: bool = False

    @property
    def path(self) -> Path:
        return self.folder.path / self.name

    @property
    def pasted(self) -> str:
        """The text, if it came from the box for cells, where it can be corrected."""
        return self.path.read_text("utf-8") if self.was_pasted else ""


@dataclass(eq=False)
class Submission:
    """A form as it was sent, and what came of it.

    `options` name files as the user knows them. `notices` say, by field, what could not be kept.
    """

    command: str
    entries: Entries = field(default_factory=dict)
    uploads: dict[str, Upload] = field(default_factory=dict)
    preview: Preview = field(default_factory=Preview)
    error: InputError | None = None
    notices: dict[str, str] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    run: asyncio.Task[None] | None = None
    progress: Progress = field(default_factory=Progress)
    results: Folder | None = None
    downloads: list[str] = field(default_factory=list)
    exporting: asyncio.Lock = field(default_factory=asyncio.Lock)
    token: str = ""

    @property
    def running(self) -> bool:
        return self.run is not None and not self.run.done()


class SubmissionStore:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._submissions: dict[str, Submission] = {}

    def add(self, submission: Submission) -> None:
        """Keep it under a name that other users of this computer cannot guess."""
        submission.token = secrets.token_urlsafe(16)
        self._submissions[submission.token] = submission
        self.trim()

    def find(self, token: str) -> Submission | None:
        if submission := self._submissions.pop(token, None):
            self._submissions[token] = submission
        return submission

    def forget(self, submission: Submission) -> None:
        self._submissions.pop(submission.token, None)

    def trim(self) -> None:
        """Forget what was looked at longest ago, until the rest is within the limits."""
        for token in list(self._submissions)[:-1]:
            if len(self._submissions) <= MOST_SUBMISSIONS and self._size() <= MOST_KEPT_BYTES:
                return
            if not self._submissions[token].running:
                del self._submissions[token]

    def upload(self, name: str, content: IO[bytes], taken: Collection[str]) -> Upload:
        """Store a file under its own name, made fit to be a file's name and a command's word."""
        name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", name)[-1])
        name = name.encode(errors="replace")[-200:].decode(errors="ignore")
        name = name.lstrip("-~. ").rstrip(". ") or "table"
        while name in taken or ntpath.isreserved(name):  # on Windows, aux.csv is a device
            name = f"other_{name}"
        folder = Folder(self.root)
        with (folder.path / name).open("w+b") as file:
            shutil.copyfileobj(content, file)
            file.seek(0)
            return Upload(folder, name, hashlib.file_digest(file, "sha256").digest())

    def without_paths(self, text: str) -> str:
        separator = re.escape(os.sep)
        return re.sub(rf"{re.escape(str(self.root))}{separator}\w+{separator}?", "", text)

    def _size(self) -> int:
        kept = self._submissions.values()
        folders = {upload.folder for each in kept for upload in each.uploads.values()}
        folders |= {each.results for each in kept if each.results}
        return sum(folder.size() for folder in folders)
