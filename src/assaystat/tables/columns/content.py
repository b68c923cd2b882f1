"""Whether a column holds MICs, zones or neither, going by its values."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Literal

from assaystat.core.scale import DILUTIONS, DISK
from assaystat.tables.columns.headings import Heading
from assaystat.tables.spelling import NUMBER
from assaystat.tables.values.mic import HALF_STEP, SUMS, parse_mic
from assaystat.tables.values.reading import CellReading, attempt, no_result
from assaystat.tables.values.zone import parse_zone

type Measure = Literal["MIC", "zone"]

_WIDE_ZONE = 50  # where EUCAST's tables of zones end
_NUMERIC = re.compile(rf"([<>= ]*)(-?{NUMBER})(?: ?/ ?{NUMBER})?(?:\W.{{0,6}}|[a-zµ/]{{1,6}})?")


class Content:
    """How often each lower-case value occurs, apart from those that stand for no result."""

    def __init__(self, cells: Mapping[str, int]) -> None:
        self.cells = {
            text: times
            for text, times in cells.items()
            if times and not no_result(text.lstrip("<>= "), "")
        }
        self.size = sum(self.cells.values())
        self.numbers: Counter[float] = Counter()
        self.signed = False
        for text, times in self.cells.items():
            if found := _NUMERIC.fullmatch(text):
                self.numbers[float(found[2].replace(",", "."))] += times
                self.signed |= "<" in found[1] or ">" in found[1]

    def share(self, parse: Callable[[str], CellReading], half_steps: bool = True) -> float:
        """The share of the values that `parse` makes an interval of."""
        readings = ((attempt(parse, text), times) for text, times in self.cells.items())
        fitting = (
            times
            for reading, times in readings
            if not reading.left_out and (half_steps or reading.remark != HALF_STEP)
        )
        return sum(fitting) / max(self.size, 1)

    @property
    def is_text(self) -> bool:
        return self.size >= 10 and self.numbers.total() < 0.1 * self.size

    @property
    def could_be_logarithms(self) -> bool:
        small = (
            times
            for number, times in self.numbers.items()
            # Logarithms are also taken of rounded labels, which makes 0.12 into -3.06.
            if round(number) in DILUTIONS and (number < 0 or number % 1 == 0)
        )
        return sum(small) >= 0.98 * self.numbers.total() > 0

    @property
    def are_logarithms(self) -> bool:
        """Whether these are small whole numbers, many of which no dilution could be."""
        odd = sum(
            times
            for number, times in self.numbers.items()
            if number < 0 or number in (5, 7, 9, 10, 11)
        )
        return self.could_be_logarithms and odd >= max(3, 0.02 * self.size)

    @property
    def are_zones(self) -> bool:
        sums = self.signed and sum(self.numbers[each] for each in SUMS) >= 0.8 * self.size
        sizes = self.share(parse_zone) >= 0.8 and any(self.numbers) and not sums
        return sizes and (self.share(parse_mic) < 0.8 or 2 * self.numbers[6] > self.size)

    @property
    def fit_a_plate(self) -> bool:
        """Whether nearly all are zones of the usual sizes, which counts and ages are not."""
        usual = sum(n for size, n in self.numbers.items() if not size or DISK <= size <= _WIDE_ZONE)
        return self.are_zones and usual >= 0.95 * self.numbers.total()

    @property
    def likely_measure(self) -> Measure | None:
        """What a column holds if it stands among drugs, and is no code for yes and no."""
        if self.size >= 10 and set(self.numbers) <= {0, 1, 2}:
            return None
        if self.are_zones:
            return "zone"
        return "MIC" if self.share(parse_mic) >= 0.8 or self.are_logarithms else None


def measure(title: Heading, content: Content, signs: bool, asked: bool) -> Measure | None:
    """The less the header says, the more the values have to. `signs` stand in a column beside."""
    if not content.numbers:
        return None
    if title.zones is not None:
        return "zone" if title.zones else "MIC"
    values = set(content.numbers)
    signed = signs or content.signed
    if asked or (title.known and (signed or not values <= {0, 1})):
        return "zone" if content.are_zones else "MIC"
    if title.coded and content.fit_a_plate:
        return "zone"
    if content.share(parse_mic) >= 0.8:
        # Codes such as 1, 2, 3 and 4 are dilutions too.
        doubling = len(values) >= 3 and max(values) >= 8 and content.share(parse_mic, False) >= 0.9
        if signed or doubling or any(0 < value < 0.5 for value in values):
            return "MIC"
    if len(values) >= 3 and re.fullmatch("[A-Z]{3,6}", title.drug):
        if content.are_zones and content.numbers[6] > content.numbers[7] + content.numbers[8]:
            return "zone"
        if content.could_be_logarithms and min(values) < 0:
            return "MIC"
    return None
