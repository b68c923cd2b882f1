"""Messages name options that exist, and leave their spelling to the interface."""

import ast
import re
from functools import cache
from pathlib import Path

import assaystat
from assaystat.commands import command_names, load
from assaystat.core.options import options_of

SOURCE = Path(assaystat.__file__).parent
OPTIONS_OF_THE_COMMAND = {"out", "json", "port"}


@cache
def nodes():
    """Each node of the source's syntax trees, with the path of its file."""
    return [
        (path.relative_to(SOURCE), node)
        for path in SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
    ]


def is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def test_every_name_given_to_named_is_an_option():
    options = {*OPTIONS_OF_THE_COMMAND, *[*options_of(load(name)) for name in command_names()]}
    given = {
        (str(path), node.args[0].value)
        for path, node in nodes()
        if isinstance(node, ast.Call)
        and ast.unparse(node.func) == "named"
        and is_text(node.args[0])
    }
    assert ("analyses/groups.py", "by") in given
    assert [(path, name) for path, name in sorted(given) if name not in options] == []


def test_no_text_below_the_interfaces_spells_a_flag():
    flag = re.compile(r"(?<![\w-])--[a-z{]")
    spelled = [
        f"{path}:{node.lineno}"
        for path, node in nodes()
        if path.parts[0] in ("analyses", "models", "tables", "numerics")
        and (is_text(node) or isinstance(node, ast.JoinedStr | ast.TemplateStr))
        and flag.search(node.value if is_text(node) else ast.unparse(node))
    ]
    assert spelled == []
