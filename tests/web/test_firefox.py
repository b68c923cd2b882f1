"""Back, reload and printing in Firefox, which Playwright can drive only in a build of its own."""

import base64
import json
import socket
import subprocess
import time

import pytest

PATIENCE_SECONDS = 120
# A free port, and no look-up of Mozilla's services.
PREFERENCES = 'user_pref("marionette.port", 0); user_pref("network.dns.disabled", true);'


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


class Marionette:
    """Firefox's own protocol: each message is its length, a colon and JSON."""

    def __init__(self, stream):
        self.stream = stream
        self.receive()
        self.ask("NewSession", timeouts={"implicit": PATIENCE_SECONDS * 1000})

    def receive(self):
        length = b""
        while (character := self.stream.read(1)).isdigit():
            length += character
        return json.loads(self.stream.read(int(length)))

    def ask(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        *_, error, answer = self.receive()
        assert not error
        return answer.get("value")

    def on(self, selector, command, **parameters):
        [element] = self.ask("FindElement", using="css selector", value=selector).values()
        return self.ask(command, id=element, **parameters)

    def script(self, expression):
        return self.ask("ExecuteScript", script=f"return {expression}", args=[])

    def await_report(self):
        self.on("#print:not([hidden])", "GetElementText")
        report = "document.getElementById('report').contentDocument"
        eventually(lambda: self.script(f"{report}.readyState == 'complete' && {report}.title"))
        return self.script(f"{report}.querySelector('.answer').textContent")


@pytest.fixture(scope="module")
def firefox(program, tmp_path_factory):
    profile = tmp_path_factory.mktemp("firefox")
    (profile / "user.js").write_text(PREFERENCES)
    port = profile / "MarionetteActivePort"
    command = [program("firefox-esr"), "--headless", "--marionette", "--profile", profile]
    with subprocess.Popen(command) as process:
        try:
            address = "127.0.0.1", int(eventually(lambda: port.exists() and port.read_text()))
            with (
                socket.create_connection(address, 2 * PATIENCE_SECONDS) as connection,
                connection.makefile("rwb") as stream,
            ):
                yield Marionette(stream)
        finally:
            process.terminate()


def test_reload_and_back_keep_the_entries(firefox, server):
    def holds(text):
        return eventually(
            lambda: firefox.script("document.forms.analysis?.incubation.value") == text
        )

    firefox.ask("Navigate", url=f"{server.address}/outbreak/predict")
    firefox.on("#incubation", "ElementSendKeys", text="3h")
    firefox.ask("Refresh")
    assert holds("3h")
    firefox.on("#incubation", "ElementSendKeys", text="\ue007")  # Enter
    assert firefox.await_report()
    firefox.ask("Back")
    assert holds("3h")


def test_the_report_is_printed_without_the_page_around_it(firefox, server, program):
    run = server.ask("/dose/example", {})[1]["Location"]
    while '"running":true' in server.ask(f"{run}/progress")[2]:
        pass
    firefox.ask("Navigate", url=server.address + run)
    answer = firefox.await_report()
    paper = base64.b64decode(firefox.ask("Print", page={"width": 21.0, "height": 29.7}))
    text = subprocess.check_output([program("pdftotext"), "-raw", "-", "-"], input=paper).decode()
    assert "".join(answer.split()) in "".join(text.split())
    assert "Repeat this run" not in text
    assert firefox.on(".repeat", "IsElementDisplayed")
