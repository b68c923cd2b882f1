"""The command and the Python call that repeat a run."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from assaystat.core.options import as_flag

# A word that neither of Windows's shells changes.
_PLAIN = re.compile(r"--[\w-]+|\w[\w.-]*")


def command_lines(
    command: str, options: Mapping[str, Any], windows: bool = os.name == "nt"
) -> dict[str, str]:
    """By heading. Windows has two shells, and no way of quoting suits both."""
    words = [word for name, value in options.items() for word in _words(name, value)]

    def line(quoted: Callable[[str], str]) -> str:
        return " ".join(["assaystat", command, *map(quoted, words), "--out report.html"])

    if not windows:
        return {"Command": line(shlex.quote)}
    lines = {"PowerShell": line(_for_powershell), "Command Prompt": line(_for_command_prompt)}
    return lines if len({*lines.values()}) > 1 else {"Command": lines["PowerShell"]}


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


def _for_powershell(word: str) -> str:
    """Nothing is special in single quotes but those, straight or curly."""
    if _PLAIN.fullmatch(word):
        return word
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"


def _for_command_prompt(word: str) -> str:
    """%NAME% is replaced even in quotes, and backslashes are special only before a quote."""
    if _PLAIN.fullmatch(word):
        return word
    parts = (re.sub(r'\\+(?="|\Z)', r"\g<0>\g<0>", part) for part in word.split("%"))
    return "^%".join(part and '"' + part.replace('"', '""') + '"' for part in parts)
