"""One MIC as written, to the interval (low, high] that it stands for in log2 mg/L."""

import math
import re
from decimal import Decimal
from functools import lru_cache

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.scale import DILUTIONS, dilution_label
from assaystat.tables.spelling import NUMBER, fold, parse_number
from assaystat.tables.values.antimicrobials import same_drug
from assaystat.tables.values.reading import CellReading, UnreadableError, no_result, split_sign

OFF_SERIES = "off the series of doubling dilutions"
ZERO = "with an MIC of 0"
NOT_MICS = "measured as zones, not MICs"
OTHER_UNIT = "in a unit other than mg/L"
HALF_STEP = "Half steps were taken up to the next dilution"
STRICTLY_BELOW = '"<" was read as "<=", which is true whichever was meant'
COMBINATION = "A combination was read as its first drug"
SUMMED = "Co-trimoxazole's two drugs added up were read as the trimethoprim, so 20 as 1/19"
# VITEK adds the 19 parts of sulfamethoxazole to the one of trimethoprim. No sum is a dilution.
_PARTS = 20
SUMS = (10, 20, 40, 80, 160, 320, 640)

_MIC = re.compile(
    rf"(?P<number>[-+]?{NUMBER})(?P<partner> ?/ ?{NUMBER})?'? ?"
    r"(?:[mµu]c?g ?/ ?m?l|mm|[nµu]m|ng ?/ ?ml)?"
    r"(?:[;, ]*\(?(?:[sir]|sdd|ns|n?wt)\)?)?\*?"
)
_ZONE_UNIT = re.compile(r"(?<![a-z])(?:mm\b|millimet|dis[ck]\b|kirby)")
_OTHER_UNIT = re.compile(r"(?<![a-z])(?:[nµu]m|(?:[µu]|mc)g ?/ ?l|[mn]g ?/ ?ml)\b")
_DATE = re.compile(
    r"\d+[-./ ]+(?:jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz]).*"
    r"|[a-z]{3}[-. ]\d\d|\d+([-./])\d+\1\d+(?:[ t].*)?"
)
_THOUSANDS = re.compile(r"1[.,]024|2[.,]048|4[.,]096")
# The roughest label in use is 0.007 for 0.0078: 10% below its dilution, or 0.16 in log2.
_LABEL_ERROR, _LOG_LABEL_ERROR = 0.11, 0.17


@lru_cache(maxsize=4096)
def parse_mic(
    cell: str, sign_cell: str = "", unit: str = "", drug: str = "", *, log2: bool = False
) -> CellReading:
    """The reading of a cell in lower case, given those in the columns of signs, units and drugs."""
    sign, text = split_sign(cell, sign_cell)
    if nothing := no_result(text, "MIC"):
        return nothing
    if reason := wrong_unit(f"{text} {unit}"):
        return CellReading(left_out=reason)
    match = _MIC.fullmatch(text)
    if not match:
        if _DATE.fullmatch(text):
            raise UnreadableError(
                "is a date, which is what Excel makes of a combination such as 8/4. "
                "Format the column as text and enter the values again"
            )
        raise UnreadableError("is not an MIC such as 4, <=0.25 or >16", "mic")
    written = match["number"]
    number = float(written.replace(",", "."))
    if _THOUSANDS.fullmatch(written):
        number = round(1000 * number)
    if number < 0 and not log2:
        raise UnreadableError(f"is negative. {if_logged()}", "log2")
    if number == 0 and not log2:
        return CellReading(left_out=ZERO)
    summed = number in SUMS and not (log2 or match["partner"]) and same_drug(drug, "co-trimoxazole")
    step = _logged_step(number) if log2 else _step(number / _PARTS if summed else number)
    if step is None or math.ceil(step) not in DILUTIONS:
        return CellReading(left_out=OFF_SERIES)
    dilution = math.ceil(step)
    remark = HALF_STEP if step != dilution else COMBINATION if match["partner"] else ""
    remark = SUMMED if summed else remark
    if sign == ">":
        return CellReading(math.floor(step), math.inf, remark=remark)
    if sign == ">=":
        return CellReading(dilution - 1, math.inf, remark=remark)
    if sign:
        return CellReading(-math.inf, dilution, remark=STRICTLY_BELOW if sign == "<" else remark)
    return CellReading(dilution - 1, dilution, remark=remark)


def if_logged() -> str:
    return f"If the MICs are already log2, give {named('log2', True)}"


def wrong_unit(text: str) -> str:
    """Why a value with this unit or method is not an MIC in mg/L, if it is not."""
    return NOT_MICS if _ZONE_UNIT.search(text) else OTHER_UNIT if _OTHER_UNIT.search(text) else ""


def parse_dilution(cell: str, *, log2: bool = False) -> CellReading:
    """A cut-off or a panel's limit, as `high`: the well that is named, whatever its sign."""
    reading = parse_mic(split_sign(cell)[1], log2=log2)
    if reading.left_out in (OFF_SERIES, ZERO, NOT_MICS, OTHER_UNIT) or reading.remark == HALF_STEP:
        raise UnreadableError("is not a doubling dilution in mg/L, such as 0.06, 0.5 or 8")
    return reading


def parse_cutoff(value: float | str, option: str) -> int:
    """The log2 dilution of a cut-off in mg/L. Above `>2` and `>=4` alike, resistance begins."""
    text = fold(value)
    try:
        sign, bare = split_sign(text)
        return int(parse_dilution(bare).high) - (sign == ">=")
    except UnreadableError, ValueError:
        number = parse_number(text) or 0
        hint = "Give one in mg/L, such as 0.06, 0.5 or 8."
        if 2.0 ** DILUTIONS[0] < number < 2.0 ** DILUTIONS[-1]:
            below = math.floor(math.log2(number))
            hint = f"The nearest are {dilution_label(below)} and {dilution_label(below + 1)} mg/L."
        raise InputError(
            f'{named(option)}: "{value}" is not a doubling dilution. {hint}', option
        ) from None


def _step(number: float) -> float | None:
    """The log2 of a dilution, or that less a half for a strip's half step below it."""
    if not 1e-9 < number < 1e9:
        return None
    number = float(f"{number:.6g}")  # single precision turns 0.06 into 0.0599999987
    nearest, below = round(math.log2(number)), math.floor(math.log2(number))
    if _written_for(number, 2.0**nearest, within=_LABEL_ERROR):
        return nearest
    return below + 0.5 if _written_for(number, 1.5 * 2.0**below, within=0.05) else None


def _written_for(number: float, exact: float, within: float) -> bool:
    """Whether `number` is `exact` with digits rounded or cut off: 0.06 and 0.063 for 0.0625."""
    last_digit = 10.0 ** -len(format(Decimal(str(number)), "f").partition(".")[2].rstrip("0"))
    # Small dilutions are also written as doublings of 0.001, which makes 0.0625 into 0.064.
    spellings = (exact, 1.024 * exact) if exact < 0.2 else (exact,)
    close = any(abs(number - spelling) < 0.9 * last_digit for spelling in spellings)
    return close and abs(number / exact - 1) < within


def _logged_step(number: float) -> float | None:
    """As `_step`, for a logarithm that may have been taken of a rounded label such as 0.007."""
    if abs(number) > 100:
        return None
    if abs(number - round(number)) < _LOG_LABEL_ERROR:
        return round(number)
    return math.floor(number) + 0.5 if 0.5 <= number % 1 < 0.65 else None
