"""The symptom that a header names."""

import re

from assaystat.tables.columns.roles import containing
from assaystat.tables.spelling import words

# The first that fits is taken, so that bloody diarrhea is not counted as diarrhea.
SYMPTOM_WORDS = {
    "bloody_stools": r"blood(?! (?:sausage|pudding|orange|test|sample))y?(?! mary)|bloodydiarr\w*",
    "diarrhea": r"diarr?h?\w*|loose stools?",
    "vomiting": r"vomit\w*|emesis",
    "fever": r"fever\w*|febrile|pyrexia",
    "abdominal_pain": r"abd\w*|cramps?|cramping|stomach\w*|belly ?(?:ache|pain)",
    "neurological": r"paraly\w*|numb|numbness|tingling|(?:blurred|double) vision|diplopia|neuro\w*",
    "flushing": r"flush\w*",
    "": r"nause\w*|\w*pains?(?! au)|(?:head|back|body|muscle)?aches?"
    r"|chills?|myalgia|fatigue|malaise|dizz\w*|weak\w*|rash|itch\w*"
    r"|sweat\w*|cough|jaundice|dehydrat\w*|bloat\w*|tired\w*|throat|symptoms?",
}


def symptom_name(column: str) -> str | None:
    """Empty for a symptom that the prediction does not use, and None for any other column."""
    fits = (
        name
        for name, word in SYMPTOM_WORDS.items()
        if re.fullmatch(containing(word), words(column))
    )
    return next(fits, None)
