"""The options that the outbreak analyses share."""

import os
from typing import Literal

type ModelFile = str | os.PathLike[str] | None
type TimeUnit = Literal["hours", "days", "minutes"] | None

MOST_RECORDS = 20_000
