"""The command and the Python call that repeat a run."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from assaystat.core.options import as_flag


def command_line(command: str, options: Mapping[str, Any]) -> str:
    words = [word for name, value in options.items() for word in _words(name, value)]
    return " ".join(["assaystat", command, *map(_quoted, words), "--out report.html"])


def python_call(command: str, options: Mapping[str, Any]) -> str:
    arguments = [repr(v) if name == "data" else f"{name}={v!r}" for name, v in options.items()]
    call = f"assaystat.{command.replace(' ', '.')}({', '.join(arguments)})"
    return f"import assaystat\n\nreport = {call}\nreport.save('report.html')"


def _words(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _words(name, item)
    elif isinstance(value, bool):
        yield as_flag(name, value)
    elif name == "data":
        yield value
    else:
        text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
        yield from [f"{as_flag(name)}={text}"] if text.startswith("-") else [as_flag(name), text]


def _quoted(word: str) -> str:
    if os.name != "nt" or re.fullmatch(r"[\w.-]+", word):
        return shlex.quote(word)
    return '"' + word.replace('"', '""') + '"'
