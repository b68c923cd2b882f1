"""The pages, as HTML."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse

from assaystat.commands import command_names
from assaystat.core.version import __version__
from assaystat.render.characters import printable
from assaystat.web import catalogue, repeat
from assaystat.web.guard import TOO_LARGE
from assaystat.web.store import MOST_UPLOAD_BYTES, Submission, SubmissionStore


def address(command: str) -> str:
    return "/" + command.replace(" ", "/")


def _by_column(pairs: Iterable[str]) -> list[tuple[str, list[str]]]:
    return [(column, list(own)) for column, own in groupby(pairs, lambda p: p.partition("=")[0])]


_templates = Environment(
    loader=PackageLoader("assaystat.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(
    address=address, version=__version__, most_bytes=MOST_UPLOAD_BYTES, too_large=TOO_LARGE
)
_templates.globals.update(form_of=catalogue.form, under_way=())
_templates.filters.update(printable=printable, by_column=_by_column)


def home(under_way: list[Submission]) -> HTMLResponse:
    topics: dict[str, list[Any]] = {}
    for command in command_names():
        listing = catalogue.listing(command)
        topics.setdefault(listing.topic, []).append((command, catalogue.form(command), listing))
    return _page("home", topics=topics, under_way=under_way)


def suggestions(name: str, found: Sequence[tuple[Submission, str | None]]) -> HTMLResponse:
    offers = [(each, catalogue.form(each.command), finding) for each, finding in found]
    fitting, others = ([o for o in offers if bool(o[2]) is fits] for fits in (True, False))
    return _page("suggestions", file=name, fitting=fitting, others=others)


def form(
    submission: Submission, store: SubmissionStore, under_way: list[Submission]
) -> HTMLResponse:
    form, preview = catalogue.form(submission.command), submission.preview
    listing = catalogue.listing(submission.command)
    error = submission.error or preview.problem
    # These stand by the table, and an optional table waits among the rare options.
    table = form.fields.get("data")
    first = table if table and (table.required or "data" in submission.uploads) else None
    by_table = ("data", "sheet") if first and preview.sheets else ("data",) if first else ()
    leading = [name for name in form.fields if name != "data"][: listing.unfolded]
    said = " ".join([str(error or ""), *preview.warnings])
    unfolded = {
        *leading,
        *listing.in_view,
        *preview.guesses,
        *submission.uploads,
        *submission.notices,
        *(["by", "where"] if first else []),
        *(name for name in form.fields if form.as_label(name) in said),
        error and error.option,
    }
    rest = [field for name, field in form.fields.items() if name not in by_table]
    rest.sort(key=lambda field: field.kind == "file" and field.name in unfolded)  # they are wide
    return _about(
        "form",
        submission,
        listing=listing,
        under_way=under_way,
        table=first,
        common=[field for field in rest if field.name in unfolded or field.required],
        rare=[field for field in rest if field.name not in unfolded and not field.required],
        message=error and store.without_paths(str(error)),
        at_fault=error and error.option,
    )


def running(submission: Submission) -> HTMLResponse:
    return _about("running", submission)


def report(submission: Submission) -> HTMLResponse:
    run = submission.command, submission.options
    return _about(
        "report", submission, commands=repeat.command_lines(*run), call=repeat.python_call(*run)
    )


def problem(status: int, message: str) -> HTMLResponse:
    return _page("problem", status, message=message)


def _about(name: str, submission: Submission, **values: Any) -> HTMLResponse:
    return _page(name, submission=submission, form=catalogue.form(submission.command), **values)


def _page(name: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(f"{name}.html").render(values), status)
