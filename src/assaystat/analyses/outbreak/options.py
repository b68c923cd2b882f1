"""The options that the outbreak analyses share."""

import os
from typing import Annotated, Literal

from assaystat.core.options import Suffix

type ModelFile = Annotated[str | os.PathLike[str] | None, Suffix(".json")]
type TimeUnit = Literal["hours", "days", "minutes"] | None

MOST_RECORDS = 20_000
