"""Starting and stopping."""

import signal
import socket
import tempfile
import threading
import webbrowser
from contextlib import closing
from pathlib import Path

import uvicorn

from assaystat.analyses.definition import check_range
from assaystat.core.errors import InputError
from assaystat.web.app import application
from assaystat.web.guard import Guard
from assaystat.web.runs import Runs
from assaystat.web.store import SubmissionStore
from assaystat.web.workers import Workers

# Ctrl-C, a request to end, and the closing of the terminal's window.
_STOP_SIGNALS = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]


def serve(port: int, browser: bool) -> None:
    check_range("port", port, 0, 65_535)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()  # os.strerror lacks Windows' codes
        raise InputError(f"Cannot use port {port}: {cause}.", "port") from error
    # asyncio does not do this for a socket that it is given, and each answer would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port = listener.getsockname()[1]
    with (
        listener,
        tempfile.TemporaryDirectory(prefix="assaystat-", ignore_cleanup_errors=True) as root,
        closing(Workers()) as workers,
    ):
        config = uvicorn.Config(
            Guard(application(Runs(SubmissionStore(Path(root)), workers)), port),
            lifespan="off",
            ws="none",
            proxy_headers=False,
            log_level="warning",
            timeout_graceful_shutdown=2,
        )
        server = uvicorn.Server(config)
        # uvicorn raises its signal again when it is done, which would skip the cleaning up.
        for number in _STOP_SIGNALS:
            signal.signal(number, server.handle_exit)
        address = f"http://127.0.0.1:{port}/"
        print(f"assaystat is at {address}\nKeep this window open. Ctrl-C stops it.", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.run([listener])
