"""From a form that was sent to its preview, its report and its downloads."""

import asyncio
from functools import partial
from io import BytesIO
from pathlib import Path

from starlette.datastructures import FormData, UploadFile

from assaystat.core.errors import InputError
from assaystat.web import catalogue, tasks
from assaystat.web.preview import Preview, preview
from assaystat.web.store import Folder, Submission, SubmissionStore
from assaystat.web.workers import MOST_WORKERS, Progress, Workers

# One worker stays free for previews and downloads.
MOST_RUNS = MOST_WORKERS - 1


class Runs:
    def __init__(self, store: SubmissionStore, workers: Workers) -> None:
        self.store = store
        self._workers = workers
        self._running: set[asyncio.Task[None]] = set()

    async def receive(self, command: str, sent: FormData) -> Submission:
        """Files come only as content, or from the submission that this one revises."""
        earlier = self.store.find(str(sent.get("-earlier")))
        uploads = dict(earlier.uploads) if earlier and earlier.command == command else {}
        uploads.pop(str(sent.get("-remove")), None)
        entries = {}
        for name, field in catalogue.form(command).fields.items():
            texts = [each for each in sent.getlist(name) if isinstance(each, str)]
            if field.kind != "file":
                typed = str(sent.get(f"{name}-typed", "")).splitlines()
                if given := [*filter(None, texts), *filter(None, map(str.strip, typed))]:
                    entries[name] = list(dict.fromkeys(given)) if texts else given
                continue
            file, pasted = sent.get(name), str(sent.get(f"{name}-pasted", ""))
            if pasted.strip():
                file = UploadFile(BytesIO(pasted.encode()), filename="pasted.tsv")
            if isinstance(file, UploadFile) and file.filename:
                taken = [upload.name for other, upload in uploads.items() if other != name]
                uploads[name] = await asyncio.to_thread(
                    self.store.upload, file.filename, file.file, taken
                )
        submission = Submission(command, entries, uploads)
        if earlier and earlier.uploads.get("data") != uploads.get("data"):
            entries.pop("sheet", None)
        if sent.get("-earlier") and not earlier and "data" not in uploads:
            submission.error = InputError("Any files of this form are no longer kept.", "data")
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
        """Read the table's first rows, unless that was done."""
        if "data" not in submission.uploads or submission.preview != Preview():
            return
        table = submission.uploads["data"].path
        task = partial(preview, submission.command, table, submission.entries)
        try:
            submission.preview = await self._workers.call(task)
        except InputError as error:
            submission.preview = Preview(problem=InputError(str(error), "data"))

    def start(self, submission: Submission) -> None:
        if submission.error:
            return
        if len(self._running) >= MOST_RUNS:
            message = f"{MOST_RUNS} runs are under way. Wait for one to finish, or cancel it."
            submission.error = InputError(message)
            return
        submission.run = asyncio.create_task(self._run(submission))
        self._running.add(submission.run)
        submission.run.add_done_callback(self._running.discard)

    async def download(self, submission: Submission, name: str) -> Path:
        assert submission.results
        path = submission.results.path / name
        async with submission.exporting:
            if not path.exists():
                await self._workers.call(partial(tasks.export, path.parent, name))
                self.store.trim()
        return path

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
