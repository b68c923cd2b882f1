"""The analyses that fit a file which was dropped on the home page."""

from functools import partial
from pathlib import Path

from assaystat.commands import command_names
from assaystat.web import catalogue
from assaystat.web.preview import preview
from assaystat.web.store import Submission, Upload
from assaystat.web.workers import Workers


def finding(command: str, table: Path, sheet: str = "") -> str | None:
    """What the analysis would count, or what must be picked first. None if it does not fit."""
    seen = preview(command, {"data": table}, {"sheet": [sheet]} if sheet else {})
    if not seen.problem:
        return f"Would count {seen.counted}"
    form = catalogue.form(command)
    if seen.problem.option == "sheet" and not sheet:
        fits = any(finding(command, table, each) for each in {*seen.sheets[:1], *seen.sheets[-1:]})
        return f"Needs your choice of “{form.fields['sheet'].label}”" if fits else None
    # The results were found, or their drugs were: what is left is to choose among them.
    for name, field in form.fields.items():
        choosable = seen.roles if field.repeated else seen.picks.get(name)
        if choosable and form.as_label(name) in str(seen.problem):
            return f"Needs your choice of “{field.label}”"
    return None


async def suggested(upload: Upload, workers: Workers) -> list[tuple[Submission, str | None]]:
    """A form with the file for each analysis that takes one, and what it found if it fits."""
    forms = {command: catalogue.form(command) for command in command_names()}
    if own := [
        (Submission(command, uploads={name: upload}), f"Takes it as “{field.label}”")
        for command, form in forms.items()
        for name, field in form.fields.items()
        if field.suffix and upload.name.lower().endswith(field.suffix)
    ]:
        return [*own]
    return [
        (
            Submission(command, uploads={"data": upload}),
            await workers.call(partial(finding, command, upload.path)),
        )
        for command, form in forms.items()
        if "data" in form.fields
    ]
