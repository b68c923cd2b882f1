import io
import sys
import threading

from assaystat.core.progress import track
from assaystat.render import progress_bar


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.drawn = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if "[b]Fitting" in text and "1/2" in text:
            self.drawn.set()
        return super().write(text)


def test_slow_work_shows_how_far_it_is(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(progress_bar, "DELAY_SECONDS", 0)
    with progress_bar.progress_bar():
        for last in track([False, True], "[b]Fitting"):
            assert not last or terminal.drawn.wait(30)


def test_quick_work_shows_nothing(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(progress_bar, "DELAY_SECONDS", 3600)
    with progress_bar.progress_bar():
        assert list(track([1, 2], "Fitting")) == [1, 2]
    assert not terminal.getvalue()


def test_nothing_is_tracked_without_a_terminal(capsys):
    items = [1, 2]
    with progress_bar.progress_bar():
        assert track(items, "Fitting") is items
