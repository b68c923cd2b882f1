"""How a dose or a control is written, in a cell or a header in lower case."""

import re

from assaystat.tables.spelling import NUMBER

CONTROL = re.compile(
    r"(?:.* )?(?:controls?|ctrl|ctl|blank|untreated|kontrolle|témoin)\b.*"
    r"|c0?|[nsp]c|solvent|vehicle"
)
REFERENCE = re.compile(r"\b(?:pos|positive|reference|toxic)\b|^pc$")
SOLVENT = re.compile(r"\b(?:solv\w*|vehicle|carrier|dmso|dmf|acetone|\w*anol)\b|^sc$")
WITH_UNIT = re.compile(rf"(-?{NUMBER}) ?(%|pp[mbt]|[mnµup]?(?:g|m|mol|l)(?: ?/ ?\w+)?)?")
