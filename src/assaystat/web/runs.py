"""From a form that was sent to its preview, its report and its downloads."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path

from starlette.datastructures import FormData, UploadFile

from assaystat.commands import command_names
from assaystat.core.errors import InputError
from assaystat.web import catalogue, tasks
from assaystat.web.fields import Entries
from assaystat.web.preview import Preview, preview
from assaystat.web.store import Folder, Submission, SubmissionStore, Upload
from assaystat.web.suggestions import suggested
from assaystat.web.workers import MOST_WORKERS, Progress, Workers

# One worker stays free for previews and downloads.
MOST_RUNS = MOST_WORKERS - 1


class Runs:
    def __init__(self, store: SubmissionStore, workers: Workers) -> None:
        self.store = store
        self._workers = workers
        self._running: dict[Submission, str] = {}

    async def receive(self, command: str, sent: FormData) -> Submission:
        """Files come only as content, or from the submission that this one revises."""
        earlier = self.store.find(str(sent.get("-earlier")))
        if not earlier or earlier.command != command:
            earlier = Submission(command)
        entries: dict[str, list[str]] = {}
        uploads = dict(earlier.uploads)
        submission = Submission(command, entries, uploads)
        for name, field in catalogue.form(command).fields.items():
            if field.kind != "file":
                texts = [each for each in sent.getlist(name) if isinstance(each, str)]
                typed = str(sent.get(f"{name}-typed", "")).splitlines()
                if given := [*filter(None, texts), *filter(None, map(str.strip, typed))]:
                    entries[name] = list(dict.fromkeys(given)) if texts else given
            elif name == sent.get("-remove"):
                uploads.pop(name, None)
            elif upload := await self._upload(name, sent, uploads):
                uploads[name] = upload
            elif name not in uploads and (lost := sent.get(f"{name}-held")):
                submission.notices[name] = f"{lost} is no longer kept. Choose it again."
        if before := earlier.uploads.get("data"):
            if before != uploads.get("data"):
                entries.pop("sheet", None)
            if before != uploads.get("data") or earlier.entries.get("sheet") != entries.get(
                "sheet"
            ):
                await self._fit_to_new_table(submission, earlier.preview.columns)
        self.store.add(submission)
        return submission

    def example(self, command: str) -> Submission:
        entries = dict(catalogue.listing(command).example)
        submission = Submission(command, entries)
        for name in entries.pop("data", ()):
            with (catalogue.EXAMPLES / name).open("rb") as file:
                submission.uploads["data"] = self.store.upload(name, file, ())
        self.store.add(submission)
        return submission

    async def look_at(self, submission: Submission) -> None:
        """Read the table as a run would, unless that was done."""
        if "data" not in submission.uploads or submission.preview != Preview():
            return
        files = {name: upload.path for name, upload in submission.uploads.items()}
        task = partial(preview, submission.command, files, submission.entries)
        try:
            submission.preview = await self._workers.call(task)
        except InputError as error:
            submission.preview = Preview(problem=InputError(str(error), "data"))

    async def hold(self, file: UploadFile) -> Submission:
        """Keeps a file for which no analysis is chosen yet, in the first one's form."""
        upload = await asyncio.to_thread(self.store.upload, file.filename or "", file.file, ())
        holder = Submission(command_names()[0], uploads={"data": upload})
        self.store.add(holder)
        return holder

    async def suggest(self, upload: Upload) -> list[tuple[Submission, str | None]]:
        found = await suggested(upload, self._workers)
        for submission, _ in found:
            self.store.add(submission)
        return found

    def start(self, submission: Submission, browser: str) -> Submission:
        """The submission to show: the same form sent twice, as by a double click, is one run."""
        if submission.notices:
            return submission
        asked = submission.command, submission.entries, submission.uploads
        for other in self.under_way(browser):
            if (other.command, other.entries, other.uploads) == asked:
                return other
        if len(self._running) >= MOST_RUNS:
            message = f"{MOST_RUNS} runs are under way. Wait for one to finish, or cancel it."
            submission.error = InputError(message)
            return submission
        self._running[submission] = browser
        submission.run = asyncio.create_task(self._run(submission))
        submission.run.add_done_callback(lambda _: self._running.pop(submission))
        return submission

    def under_way(self, browser: str) -> list[Submission]:
        """Only the browser that started a run is told its address, which leads to its data."""
        return [each for each, owner in self._running.items() if browser and owner == browser]

    async def download(self, submission: Submission, name: str) -> Path:
        assert submission.results
        path = submission.results.path / name
        async with submission.exporting:
            if not path.exists():
                await self._workers.call(partial(tasks.export, path.parent, name))
                self.store.trim()
        return path

    async def _upload(self, name: str, sent: FormData, held: dict[str, Upload]) -> Upload | None:
        """A chosen file comes before the box for cells, which still holds what it replaces."""
        taken = [upload.name for other, upload in held.items() if other != name]
        file, pasted = sent.get(name), str(sent.get(f"{name}-pasted", ""))
        if isinstance(file, UploadFile) and file.filename:
            return await asyncio.to_thread(self.store.upload, file.filename, file.file, taken)
        if not pasted.strip():
            return None
        cells = BytesIO(pasted.encode())
        upload = await asyncio.to_thread(self.store.upload, "pasted.tsv", cells, taken)
        return replace(upload, was_pasted=True)

    async def _fit_to_new_table(self, submission: Submission, old_columns: Sequence[str]) -> None:
        """Clear columns that are gone, and typed values for which this table has a column."""
        fields = catalogue.form(submission.command).fields
        entries = dict(submission.entries)
        roles = {name: entries.pop(name) for name in [*entries] if fields[name].kind == "column"}
        if not roles:
            return

        async def read_with(named: Entries) -> Preview:
            trial = Submission(submission.command, {**entries, **named}, submission.uploads)
            await self.look_at(trial)
            return trial.preview

        new = await read_with({})
        if not (columns := new.columns):
            return
        if new.problem:  # it may take a named column to find the others
            new = await read_with(
                {n: texts for n, texts in roles.items() if {*texts} <= {*columns}}
            )
        for name, texts in roles.items():
            may_be_typed = fields[name].also_typed and name not in new.guesses
            kept = [t for t in texts if t in columns or (may_be_typed and t not in old_columns)]
            if kept:
                entries[name] = kept
            if cleared := ", ".join(f"“{text}”" for text in texts if text not in kept):
                submission.notices[name] = f"Cleared, as it was for the earlier table: {cleared}."
        submission.entries = entries

    async def _run(self, submission: Submission) -> None:
        def watch(progress: Progress) -> None:
            submission.progress = progress

        form, results = catalogue.form(submission.command), Folder(self.store.root)
        paths = {}
        try:
            for name, field in form.fields.items():
                if name in submission.uploads:
                    paths[name] = submission.uploads[name].path
                elif field.kind == "file" and field.required:
                    raise InputError("Choose a file, or paste the cells.", name)
            options = form.options(submission.entries)
            if form.saves_model and "by" not in options:
                paths["save"] = results.path / tasks.MODEL
            submission.options = {name: path.name for name, path in paths.items()} | options
            task = partial(tasks.analyse, submission.command, paths | options, results.path)
            submission.downloads = await self._workers.call(task, watch)
            submission.results = results
        except InputError as error:
            submission.error = InputError(str(error), error.option)
        self.store.trim()
