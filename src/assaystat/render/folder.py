"""Which files of an output folder are ours to replace."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from assaystat.core.files import refusal
from assaystat.core.result import Result

RECORD = "report.json"


@dataclass(frozen=True)
class FolderRecord:
    """The SHA-256 of each file that runs have written, as the folder's report.json keeps them."""

    folder: Path
    digests: dict[str, str]

    @classmethod
    def of(cls, folder: Path) -> FolderRecord:
        try:
            return cls(
                folder, dict(json.loads((folder / RECORD).read_bytes())["provenance"]["files"])
            )
        except OSError, ValueError, KeyError, TypeError:
            return cls(folder, {})

    def check(self, names: Iterable[str]) -> None:
        """Refuse to replace a file that another program wrote, or that was edited since."""
        for path in (self.folder / name for name in names):
            if path.is_file() and not self._is_ours(path):
                advice = "Move it, or choose another folder"
                raise refusal(path, f"it is not a file as assaystat left it. {advice}")

    def noted(self, name: str, build: Callable[[], bytes]) -> bytes:
        content = build()
        self.digests[name] = sha256(content).hexdigest()
        return content

    def added_to(self, result: Result) -> Result:
        return replace(result, provenance={**result.provenance, "files": self.digests})

    def _is_ours(self, path: Path) -> bool:
        if path.name == RECORD:
            return bool(self.digests)
        try:
            return self.digests.get(path.name) == sha256(path.read_bytes()).hexdigest()
        except OSError as error:
            raise refusal(path, str(error.strerror).lower()) from error
