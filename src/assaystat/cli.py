"""The command line, built from the analyses' signatures and docstrings.

Imports are lazy, so that a run loads only what it uses and Ctrl-C is quiet from the start.
"""

import atexit
import gc
import inspect
import os
import signal
import sys
from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import or_
from typing import Annotated, Any

lazy from cyclopts import App, CycloptsError, Parameter, Token, convert

import assaystat
from assaystat.commands import command_names, load
from assaystat.core.errors import InputError
from assaystat.core.options import InARow, Option, as_flag, options_of, spelled_by
from assaystat.render.characters import printable
lazy from assaystat.core.files import possible_inputs
lazy from assaystat.render.json import to_json
lazy from assaystat.render.outputs import check_outputs, save
lazy from assaystat.render.progress_bar import progress_bar
lazy from assaystat.render.text import to_text
lazy from assaystat.report import Report
lazy from assaystat.tables.spelling import parse_number
lazy from assaystat.web.server import serve

_OUT_HELP = (
    "Write an .html, .xlsx, .json, .csv, .png, .svg or .pdf file, or a folder of everything. "
    "May be repeated."
)
_JSON_HELP = "Print the tables, notes and provenance as JSON, and nothing else."


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return the exit status."""
    _skip_idle_work()
    if arguments is None:  # the process is ours: unwind, so that no draft or worker is left
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with spelled_by(as_flag):
            _run(list(sys.argv[1:] if arguments is None else arguments))
    except InputError as error:
        print(f"Error: {_message(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        _discard_output()
        return 141
    return 0


def _skip_idle_work() -> None:
    """Save about a fifth of a small run, in settings that only a whole process may choose."""
    # The collector would search the imported modules for garbage many times, and again on exit.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # NumPy would start threads that no analysis uses, and they spin before they sleep.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _run(arguments: list[str]) -> None:
    try:
        command, bound, _ = _app(arguments).parse_args(arguments)
    except CycloptsError as error:
        raise InputError(str(error)) from error
    command(*bound.args, **bound.kwargs)


def _app(arguments: list[str]) -> App:
    """The application, holding only the command asked for, or else all of them."""
    app = App(
        "assaystat",
        help=assaystat.__doc__,
        version=assaystat.__version__,
        print_error=False,
        exit_on_error=False,
        default_parameter=Parameter(json_list=False, negative_iterable=()),
    )
    app.command(_serve, name="serve")
    if arguments[:1] == ["serve"]:
        return app
    paths = [name.split() for name in command_names()]
    for path in [path for path in paths if arguments[: len(path)] == path] or paths:
        parent = app
        for word in path[:-1]:
            if word not in parent:
                members = ", ".join(other[-1] for other in paths if other[0] == word)
                parent.command(App(word, help=f"One of: {members}."))
            parent = parent[word]
        parent.command(_command(load(" ".join(path))), name=path[-1])
    return app


def _serve(*, port: int = 0, browser: bool = True) -> None:
    """Open a page with every analysis in the browser, on this computer only.

    Args:
        port: The port to listen on; 0 takes any that is free.
        browser: Open the page in the browser.
    """
    serve(port, browser)


def _command(analysis: Callable[..., Report]) -> Callable[..., None]:
    """The analysis with the output flags added, and its options typed for a command line."""

    def command(*data: str, out: Sequence[str] = (), json: bool = False, **options: Any) -> None:
        inputs = list(possible_inputs([*data, *options.values()]))
        check_outputs(out, inputs)
        with progress_bar():
            result = analysis(*data, **options).result
            text = to_json(result) if json else to_text(result, brief=bool(out))
            save(result, out, inputs)
        _print(text)
        for output in out:
            print(f"Wrote {printable(output)}", file=sys.stderr)

    plain = partial(Parameter, show_default=False, negative=(), group="Output")
    parameters = [
        *map(_option, options_of(analysis).values()),
        _flag("out", Sequence[str], (), plain(help=_OUT_HELP, metavar="FILE")),
        _flag("json", bool, False, plain(help=_JSON_HELP)),
    ]
    command.__doc__ = analysis.__doc__
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return command


def _option(option: Option) -> inspect.Parameter:
    if option.name == "data":
        file = Annotated[str, Parameter(name="FILE", show_default=False)]
        positional = inspect.Parameter.POSITIONAL_ONLY
        return inspect.Parameter("data", positional, default=option.default, annotation=file)
    # Without None among the types, a column that is called "none" keeps its name.
    # Of a path or a frame, only the path can be typed.
    hint = str if option.takes_path else reduce(or_, option.types)
    settings = Parameter(
        converter=_unrounded if option.types == (int,) else None,
        negative=() if option.default is False else None,
        consume_multiple=option.repeated and (option.required or bool(option.marker(InARow))),
        show_default=type(option.default) in (str, int, float)
        or not (option.required or option.default in (None, False, ())),
    )
    return _flag(option.name, Sequence[hint] if option.repeated else hint, option.default, settings)  # type: ignore[valid-type]


def _flag(name: str, hint: Any, default: Any, settings: Parameter) -> inspect.Parameter:
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, keyword, default=default, annotation=Annotated[hint, settings])


def _unrounded(hint: Any, tokens: Sequence[Token]) -> Any:
    """Whole numbers, where cyclopts alone would take 2.5 for 2."""
    if any((parse_number(token.value) or 0) % 1 for token in tokens):
        raise ValueError("It takes a whole number.")
    return convert(hint, tokens)


def _print(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"  # a StringIO has none
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        _discard_output()
        raise InputError(f"Cannot write the output: {error.strerror}.") from error


def _discard_output() -> None:
    """Keep Python from failing again when it flushes standard output on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _message(error: InputError) -> str:
    """The error's text, naming the flag that would settle it."""
    text = "\n".join(map(printable, str(error).split("\n")))
    flag = as_flag(error.option or "")
    return text if error.option in (None, "data") or flag in text else f"{text} (See {flag}.)"
