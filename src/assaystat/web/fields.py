"""An analysis's form, from its signature and docstring."""

import inspect
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from docstring_parser import DocstringStyle, parse

from assaystat.core.errors import InputError
from assaystat.core.options import takes_path, value_types
from assaystat.core.result import Result
from assaystat.tables.spelling import parse_number

Entries = Mapping[str, Sequence[str]]
Kind = Literal["file", "column", "choice", "switch", "text"]

# A form may not say where the server writes, or how much of which machine it uses.
_WITHHELD = ("save", "resume", "scheduler", "jobs")
# Text that names a place is withheld too, even if its annotation does not say that it is a path.
_PLACE = re.compile(r"\b(?:file|folder|directory|path|address|url|host)s?\b", re.IGNORECASE)
_COLUMN = re.compile(r"[^.]*\b[Cc]olumn|As --cluster")
_MORE_THAN_A_COLUMN = re.compile(r"COLUMN=|\w:\w|one number")
_LABELS = {
    "data": "Table",
    "on": "Factors",
    "by": "Groups",
    "where": "Filter",
    "adjust": "Adjust for",
    "cutoff": "Cut-off",
    "cutoffs": "Cut-offs",
    "t_df": "Degrees of freedom",
}
_CAPITALS = re.compile(r"\b(?:mic|ecoff|ec\d*|noec|sd)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Field:
    """One option. `types` are those of a single value, and `choices` are as the form sends them."""

    name: str
    help: str
    default: Any
    types: Sequence[Any]
    repeated: bool

    @property
    def label(self) -> str:
        plain = _LABELS.get(self.name, self.name.replace("_", " ").capitalize())
        return _CAPITALS.sub(lambda word: word[0].upper(), plain)

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def kind(self) -> Kind:
        if any(map(takes_path, self.types)):
            return "file"
        if self.default is False:
            return "switch"
        if self.choices:
            return "choice"
        return "column" if self.types == [str] and _COLUMN.match(self.help) else "text"

    @property
    def choices(self) -> dict[str, Any]:
        if self.types == [bool]:
            return {"yes": True, "no": False}
        literals = (get_args(each) for each in self.types if get_origin(each) is Literal)
        return {str(value): value for values in literals for value in values}

    @property
    def also_typed(self) -> bool:
        """Whether a column option also takes something that is not a header."""
        return bool(_MORE_THAN_A_COLUMN.search(self.help))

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
            texts = [word for text in texts for word in re.split(r"[,;]?\s+|;", text) if word]
        return [self._converted(text) for text in texts]

    def _converted(self, text: str) -> Any:
        if self.choices:
            if text not in self.choices:
                raise InputError(f"Choose one of {', '.join(self.choices)}.", self.name)
            return self.choices[text]
        if int in self.types and re.fullmatch(r"[-+]?\d{1,30}", text):
            return int(text)
        # An option that also takes text reads a decimal comma itself, as it does in a command.
        if float in self.types and not (str in self.types and "," in text):
            if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
                raise InputError(f'Write "{text}" with a decimal point, or no comma.', self.name)
            if (number := parse_number(text)) is not None and math.isfinite(number):
                return number
        if str in self.types:
            return text
        wanted = "a number" if float in self.types else "a whole number"
        raise InputError(f'"{text[:80]}" is not {wanted}.', self.name)


@dataclass(frozen=True)
class Form:
    question: str
    description: str
    fields: Mapping[str, Field]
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

    def in_own_words(self, text: str) -> str:
        """A message or help text, with the fields' labels in place of the command's flags."""

        def label(flag: re.Match[str]) -> str:
            field = self.fields.get(flag[1].replace("-", "_"))
            return f"“{field.label}”" if field else flag[0]

        # Beside its field, a message need not name it to quote a value.
        text = re.sub(r'^--[\w-]+: (?=")|(?<=such as )--[\w-]+ ', "", text)
        return re.sub(r"(?<![\w\"-])--(\w+(?:-\w+)*)", label, text)


def form_of(analysis: Callable[..., Result]) -> Form:
    manual = parse(analysis.__doc__ or "", DocstringStyle.GOOGLE)
    helps = {each.arg_name: each.description or "" for each in manual.params}
    parameters = inspect.signature(analysis).parameters
    fields = [_field(each, helps.get(name, "")) for name, each in parameters.items()]
    return Form(
        manual.short_description or "",
        " ".join((manual.long_description or "").split()),
        {field.name: field for field in fields if _offered(field)},
        saves_model="save" in parameters,
    )


def _field(parameter: inspect.Parameter, help: str) -> Field:
    types = value_types(parameter.annotation)
    repeated = get_origin(types[0]) is Sequence
    if repeated:
        types = value_types(get_args(types[0])[0])
    help = " ".join(help.replace("May be repeated.", "").split())
    return Field(parameter.name, help, parameter.default, types, repeated)


def _offered(field: Field) -> bool:
    names_a_place = field.kind != "file" and str in field.types and _PLACE.search(field.help)
    return field.name not in _WITHHELD and not names_a_place
