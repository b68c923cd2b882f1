"""An analysis's form, from its declared options and its docstring."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from docstring_parser import DocstringStyle, parse

from assaystat.core.errors import InputError
from assaystat.core.options import (
    Frame,
    Header,
    Label,
    Menu,
    Option,
    Picked,
    Suffix,
    Withheld,
    options_of,
)
lazy from assaystat.tables.spelling import AMBIGUOUS_COMMA, parse_number, tidy

type Entries = Mapping[str, Sequence[str]]

_ABBREVIATIONS = re.compile(r"\b(?:mic|ecoff|ec\d*|noec|sd)\b", re.IGNORECASE)
# 1 000 and 1,000,000 can only be thousands. So can 1,000 and 1.000, where a number must be whole.
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:(?:[ ']\d{3})+|(?:,\d{3}){2,}|(?:\.\d{3}){2,})")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class FormField(Option):
    """An option as the page offers it."""

    help: str

    @property
    def label(self) -> str:
        if label := self.marker(Label):
            return label.text
        return label_of(self.name)

    @property
    def kind(self) -> Literal["file", "column", "choice", "switch", "text"]:
        if self.takes_path:
            return "file"
        if self.default is False:
            return "switch"
        if self.menu:
            return "choice"
        return "column" if self.marker(Header) else "text"

    @property
    def menu(self) -> dict[str, Any]:
        """The choices, by the text that the form sends."""
        if self.types == (bool,):
            return {"yes": True, "no": False}
        choices = marker.choices if (marker := self.marker(Menu)) else self.choices
        return {str(choice): choice for choice in choices}

    @property
    def also_typed(self) -> bool:
        return self.marker(Header) == Header(or_typed=True)

    @property
    def picked(self) -> bool:
        return self.marker(Picked) is not None

    @property
    def suffix(self) -> str:
        return marker.text if (marker := self.marker(Suffix)) else ""

    @property
    def takes_cells(self) -> bool:
        return Frame in self.types

    @property
    def usual(self) -> str:
        """The default, as the form shows it."""
        if self.required or self.default is None:
            return ""
        if isinstance(self.default, bool):
            return "yes" if self.default else "no"
        return ", ".join(map(str, self.default)) if self.repeated else str(self.default)

    def value(self, texts: Sequence[str]) -> Any:
        if not self.repeated:
            return self._converted(texts[-1])
        if self.kind == "text" and str not in self.types:
            texts = [*self._numbers_in(text) for text in texts]
        return [self._converted(text) for text in texts]

    def _numbers_in(self, line: str) -> list[str]:
        """The numbers on a line, unless it could be read as one number or as several."""
        words = [word for word in re.split(r"[,;]?\s+|;", line) if word]
        for word in words:
            if re.fullmatch(r"[1-9]\d*,[1-9]\d*", word):
                one, two = word.replace(",", "."), word.replace(",", "; ")
                advice = f"Write {one} for one number, or {two} for two."
                raise InputError(f'"{word}" can be read in two ways. {advice}', self.name)
        if re.search(r"\d\s\d{3}\b", line):
            advice = "Write thousands without a space, and put each number on its own line."
            raise InputError(f'"{line[:80]}" can be read in two ways. {advice}', self.name)
        return words

    def _converted(self, text: str) -> Any:
        if self.menu:
            if text not in self.menu:
                raise InputError(f"Choose one of {', '.join(self.menu)}.", self.name)
            return self.menu[text]
        plain = tidy(text)
        if _THOUSANDS.fullmatch(plain) or (float not in self.types and _GROUPED.fullmatch(plain)):
            plain = re.sub(r"[^-\d]", "", plain)
        if int in self.types and re.fullmatch(r"[-+]?\d{1,30}", plain):
            return int(plain)
        # An option that also takes text reads a decimal comma itself, as it does in a command.
        if float in self.types and not (str in self.types and "," in plain):
            if AMBIGUOUS_COMMA.fullmatch(plain):
                raise InputError(f'Write "{text}" with a decimal point, or no comma.', self.name)
            if (number := parse_number(plain)) is not None and math.isfinite(number):
                return number
        if str in self.types:
            return text
        wanted = "a number" if float in self.types else "a whole number"
        raise InputError(f'"{text[:80]}" is not {wanted}.', self.name)


@dataclass(frozen=True)
class Form:
    question: str
    description: str
    fields: Mapping[str, FormField]
    saves_model: bool

    @property
    def summary(self) -> str:
        return re.split(r"(?<=\.) (?=[A-Z])", self.description)[0]

    def options(self, entries: Entries) -> dict[str, Any]:
        """The options that were filled in, other than files."""
        options = {}
        for name, field in self.fields.items():
            if field.kind == "file":
                continue
            if texts := entries.get(name):
                options[name] = field.value(texts)
            elif field.required:
                raise InputError("This is needed to run the analysis.", name)
        return options

    def options_for_preview(self, entries: Entries) -> dict[str, Any]:
        """The valid entries, so that the table can be shown while others are wrong."""
        options = {}
        for name, field in self.fields.items():
            if entries.get(name) and field.kind != "file":
                with suppress(InputError):
                    options[name] = field.value(entries[name])
        return options

    def as_label(self, option: str, value: Any = None) -> str:
        """Spells an option as its field. One of another form goes by its name."""
        field = self.fields.get(option)
        label = f"“{field.label if field else option.replace('_', ' ').capitalize()}”"
        if value is None or value is True:
            return label
        return f"{label} set to {'no' if value is False else value}"


def label_of(name: str) -> str:
    return _ABBREVIATIONS.sub(lambda word: word[0].upper(), name.replace("_", " ").capitalize())


def form_of(analysis: Callable[..., Any]) -> Form:
    manual = parse(analysis.__doc__ or "", DocstringStyle.GOOGLE)
    helps = {each.arg_name: _one_line(each.description) for each in manual.params}
    options = options_of(analysis)
    fields = {
        name: FormField(**vars(option), help=helps.get(name, "").replace(" May be repeated.", ""))
        for name, option in options.items()
        if not option.marker(Withheld)
    }
    question, description = map(_one_line, (manual.short_description, manual.long_description))
    return Form(question, description, fields, saves_model="save" in options)


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())
