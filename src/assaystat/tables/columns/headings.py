"""What the header of a column says about the results under it."""

import re
from dataclasses import dataclass
from functools import lru_cache

from assaystat.tables.columns.roles import SIGN_WORDS, VALUE_WORDS
from assaystat.tables.spelling import tidy, words

# WHONET follows a drug's code with a guideline and a method: AMP_ND10, SXT_ND1_2, PEN_NM, PEN_EE.
_WHONET = re.compile(r"(?i)(?P<drug>.+?)[_ ][ne](?:[me]|d(?P<potency>\d[\d_.]*)?)")


def _marker(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(?<![^\W_])(?:{pattern})(?![^\W_])")


_POTENCY = _marker(r"(\d[\d.,/]*) ?(?:µg|ug|mcg|iu|units?)(?![ /_.]*m?l)")
_MIC = _marker(r"mics?|cmi|mhk|rslt|e-?test|[mµu]c?g[ /_.]*m?l")
_ZONE = _marker(r"zones?|diameters?|mm|dis[ck](?:[ _]diffusion)?")
_OTHER = _marker(f"{SIGN_WORDS}|{VALUE_WORDS}")
_EMPTY_BRACKETS = re.compile(r"[(\[][\W\d_]*[)\]]")

_STEMS = re.compile(
    r"cill?in|m[yi]cin|xacin|kacin|c[yi]clin|penem|\bce(?:f|ph)|azol|fenicol|phenicol|\bsul(?:f|ph)"
    r"|trimeth|colistin|polymyx|nalidix|nitrofur|aztreon|rifa|zolid|planin|fungin|fusid|mupiroc"
    r"|tiamul|tylos|tilmic|bactam|clavul|pristin|amphoteri|bacitrac|novobioc"
)
_CODES = re.compile(
    r"am[cikpx]|apr|atm|aug|axo|az[im]|caz|cef|cep|chl|cip|cli|col|cot|cpd|cro|cst|ctx|cxm|czo|dap"
    r"|dox|enr|ery|etp|fep|ffn|fis|fos|fox|fus|gen|imi|ipm|kan|lev|lnz|lvx|lzd|mem|mer|mfx|mno|na"
    r"|nal|neo|nit|nor|ofx|oxa|pen|pip|ptz|rif|sam|smx|spt|str|sxt|tcy|tec|tet|tgc|tio|tmp|tob"
    r"|tzp|van"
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

    @property
    def known(self) -> bool:
        """Whether the name is that of an antimicrobial, or a common code for one."""
        name = words(self.drug)
        return bool(_STEMS.search(name) or _CODES.fullmatch(name))


@lru_cache(maxsize=8192)
def heading(header: str) -> Heading:
    """`STR Rslt`, `Ceftiofur_MIC`, `AMP_ND10` and `Ampicillin 10 µg (mm)`, taken apart."""
    text = re.sub(r"(?<=[a-z]{2})(?=MIC|Mic\b|Zone|Sign|Value|Result)", " ", tidy(header))
    if code := _WHONET.fullmatch(text):
        disk = bool(code["potency"]) or text[-1] in "dD"
        return Heading(code["drug"], disk, (code["potency"] or "").replace("_", "."))
    potency = _POTENCY.search(text)
    short = re.fullmatch(r"([A-Za-z]{3})[ _-]?(\d{1,3})", text)
    if short and _CODES.fullmatch(short[1].lower()):  # as printed on a disk: CIP5
        return Heading(short[1], None, short[2])
    zones = False if _MIC.search(text) else True if potency or _ZONE.search(text) else None
    for marker in (_POTENCY, _MIC, _ZONE, _OTHER, _EMPTY_BRACKETS):
        text = marker.sub(" ", text)
    name = re.sub(r"^[(\[](.*)[)\]]$", r"\1", " ".join(text.split()).strip(" _.,:-"))
    return Heading(name, zones, potency[1] if potency and zones else "")


def holds_other_facts(header: str) -> bool:
    """Whether the column is plainly an id, an age, a year, a count or the like."""
    return bool(_NEVER.search(words(header)))


def is_named(header: str, drug: str) -> bool:
    """Whether a user who asks for `drug` means this column, among others."""
    return words(drug) in (words(heading(header).drug), words(header))
