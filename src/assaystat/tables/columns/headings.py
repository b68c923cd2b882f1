"""What the header of a column says about the results under it."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from assaystat.tables.columns.roles import SIGN_WORDS, VALUE_WORDS
from assaystat.tables.spelling import tidy, words
from assaystat.tables.values.antimicrobials import (
    candidates,
    is_antimicrobial,
    same_drug,
    without_code,
)

# WHONET follows a drug's code with a guideline and a method: AMP_ND10, SXT_ND1_2, PEN_NM, PEN_EE.
_WHONET = re.compile(
    r"(?i)(?P<drug>.+?)[_ ](?P<guideline>[nefsdtba])(?:[me]|d(?P<potency>\d[\d_.]*)?)"
)


def _marker(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(?<![^\W_])(?:{pattern})(?![^\W_])")


_POTENCY = _marker(r"(\d[\d.,/]*) ?(?:µg|ug|mcg|iu|units?)(?![ /_.]*m?l)")
_MIC = _marker(r"mics?|cmi|mhk|rslt|e-?test|[mµu]c?g[ /_.]*m?l")
_ZONE = _marker(r"zones?|diameters?|mm|dis[ck](?:[ _]diffusion)?")
_OTHER = _marker(f"{SIGN_WORDS}|{VALUE_WORDS}")
_EMPTY_BRACKETS = re.compile(r"[(\[][\W\d_]*[)\]]")

# What gives away an antimicrobial that the vocabulary does not have.
_STEMS = re.compile(
    r"cill?in|m[yi]cin|xacin|kacin|c[yi]clin|penem|\bce(?:f|ph)|azol|fenicol|phenicol|\bsul(?:f|ph)"
    r"|trimeth|colistin|polymyx|nalidix|nitrofur|aztreon|rifa|zolid|planin|fungin|fusid|mupiroc"
    r"|tiamul|tylos|tilmic|bactam|clavul|pristin|amphoteri|bacitrac|novobioc"
)
_NEVER = re.compile(
    r"\b(?:id\d?|idx|index|row|no|nr|num|number|n|counts?|freq|frequency|total|code|key|isolates?"
    r"|age|years?|yr|quarter|months?|weeks?|days?|date|time|hours?|sex|gender|ward|region|site|lab"
    r"|hospital|zip|bmi|los|weight|height|dose|plate|panel|batch|replicate|st|mlst\d?|score|start"
    r"|end|minimum|maximum|lowest|highest|lower|upper|ecoff|cut ?off|breakpoint|potency|concl"
    r"|interpretation|interp|sir|call|mic ?[59]0|method|units?|column \d+)\b"
)


@dataclass(frozen=True)
class Heading:
    """`drug` is empty under a plain `MIC`, and `zones` is None where the header does not say."""

    drug: str
    zones: bool | None
    potency: str = ""

    @cached_property
    def known(self) -> bool:
        """Whether the name is that of an antimicrobial, or a common code for one."""
        return is_antimicrobial(self.drug) or bool(_STEMS.search(words(self.drug)))

    @cached_property
    def coded(self) -> bool:
        """Whether the name could be a drug's code, however short: `TE`, or `N`."""
        return self.drug.isupper() and bool(candidates(self.drug))


@lru_cache(maxsize=8192)
def heading(header: str) -> Heading:
    """`STR Rslt`, `Ceftiofur_MIC`, `AMP_ND10` and `Ampicillin 10 µg (mm)`, taken apart."""
    text = re.sub(r"(?<=[a-z]{2})(?=MIC|Mic\b|Zone|Sign|Value|Result)", " ", tidy(header))
    if (code := _WHONET.fullmatch(text)) and _is_whonet(code):
        disk = bool(code["potency"]) or text[-1] in "dD"
        return Heading(code["drug"], disk, (code["potency"] or "").replace("_", "."))
    potency = _POTENCY.search(text)
    short = re.fullmatch(r"([A-Za-z]{3}|[A-Z]{1,4})[ _-]?(\d{1,3}(?:\.\d+)?)", text)
    if short and candidates(short[1]):  # as printed on a disk: CIP5
        return Heading(short[1], None, short[2])
    zones = False if _MIC.search(text) else True if potency or _ZONE.search(text) else None
    for marker in (_POTENCY, _MIC, _ZONE, _OTHER, _EMPTY_BRACKETS):
        text = marker.sub(" ", text)
    name = re.sub(r"^[(\[](.*)[)\]]$", r"\1", " ".join(text.split()).strip(" _.,:-"))
    return Heading(without_code(name), zones, potency[1] if potency and zones else "")


def _is_whonet(code: re.Match[str]) -> bool:
    """The rarer guidelines' letters also spell SD, SE and AM, so they need a drug's code."""
    drug = re.fullmatch("[A-Z]{3}", code["drug"]) or candidates(code["drug"])
    whole = code["potency"] or code[0][-1] not in "dD"
    return code["guideline"] in "neNE" or bool(drug and whole and not _MIC.fullmatch(code["drug"]))


def holds_other_facts(header: str) -> bool:
    """Whether the column is plainly an id, an age, a year, a count or the like."""
    title = heading(header)
    if title.coded and title.drug != tidy(header):  # "N 30" and "N (mm)" are neomycin
        return False
    return bool(
        _NEVER.search(words(re.sub(r"^[A-Z]{1,3}-", "", header) if title.known else header))
    )


def named_for(headers: list[str], drug: str) -> list[str]:
    """The columns that a user means by `drug`: under that name, or else under its others."""
    as_written = [
        each for each in headers if words(drug) in (words(heading(each).drug), words(each))
    ]
    return as_written or [
        each
        for each in headers
        if ((title := heading(each)).known or title.coded) and same_drug(title.drug, drug)
    ]
