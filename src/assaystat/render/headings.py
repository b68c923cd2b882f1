"""A column's name in words."""

import re

from assaystat.core.result import Headings

_NAME = re.compile(r"[a-z][a-z0-9_.]*|[A-Z]+[0-9.]*_[a-z_]+")  # ours, and no label of the user's
_ABBREVIATION = re.compile(r"\b(?:mic\d*|ecoff|noec|loec|aic|bic|dic|tst)\b")
_ENDINGS = frozendict(
    _lower=", lower limit",
    _upper=", upper limit",
    _mc_error=", simulation error",
    _relation=" sign",
)


def heading_of(name: str, headings: Headings) -> str:
    if name in headings:
        return headings[name]
    if not _NAME.fullmatch(name):
        return name
    for ending, words in _ENDINGS.items():
        if name.endswith(ending):
            return heading_of(name.removesuffix(ending), headings) + words
    text = _ABBREVIATION.sub(lambda word: word[0].upper(), name.replace("_", " "))
    return text[0].upper() + text[1:]
