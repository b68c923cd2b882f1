"""What the header of a yes/no column suggests. Only a header that leaves no doubt decides."""

import re

from assaystat.analyses.outbreak.symptoms import SYMPTOM_WORDS
from assaystat.tables.columns.roles import containing
from assaystat.tables.spelling import words

# Facts about a person, and what illness leads to.
_FACTS = (
    r"id|name|age|sex|gender|male|female|group|class|row|duration|stools?|specimen|sample|lab"
    r"|culture|tested|confirmed|hospital\w*|admitted|doctor|gp|physician|treat(?:ed|ment)"
    r"|antibiotics?|died|death|recover\w*|interview\w*|episodes|count|days|hours|ill|sick|case"
    r"|work|school|absent|absence|bed|clinic|emergency|er|ed|medic\w*|pharmac\w*"
)
_MEDICAL = r"diarrh\w*|vomit\w*|nause\w*|abdominal|headaches?|hospitali[sz]\w*|symptoms?"
_ALSO_FOOD = "blood|stomach|pain"  # pain is French for bread
_FILLERS = (
    r"\d+|[a-z]\d*|yn|yes|no|any|had|has|have|did|do|you|is|was|were|the|of|or|and|in|to|at|from"
    r"|with|over|under|years?|number|patient|severe|mild|high|watery|upset|sore|muscle|joint|body"
    r"|back|head|chest|saw|seen?|visit\w*|went|sought|took|taken|given|missed|off|stayed|time"
    r"|leave|care|room|positive|result|still|attended|illness"
)
_FOODS = (
    r"ate|eaten|drank|(?:\w*(?:salad|cake|bread|cream|fish|berry|berrie|burger|sauce|soup|melon)"
    r"|chicken|beef|pork|ham|lamb|veal|turkey|duck|meat|sausage|bacon|steak|liver|mince|roast"
    r"|tuna|salmon|shrimp|prawn|oyster|mussel|clam|crab|seafood|sushi|egg|mayonnaise|cheese|milk"
    r"|yogh?urt|butter|custard|pudding|mousse|tiramisu|eclair|dessert|pie|tart|pastry|chocolate"
    r"|sweet|fruit|orange|rice|pasta|noodle|pizza|sandwich|roll|potato|tomato|bean|sprout|lettuce"
    r"|coleslaw|spinach|vegetable|mushroom|tofu|curry|stew|gravy|dip|juice|water|tea|coffee|wine"
    r"|beer|punch|lemonade)(?:e?s)?"
)


def has_food_word(column: str) -> bool:
    return _has(_FOODS, column)


def has_fact_word(column: str) -> bool:
    return _has(_FACTS, column)


def is_plain(column: str) -> bool:
    """Whether a header with a symptom or a fact in it could not be the name of a dish."""
    known = "|".join([*SYMPTOM_WORDS.values(), _FACTS, _FILLERS])
    if re.fullmatch(_ALSO_FOOD, words(column)):
        return False
    return _has(_MEDICAL, column) or not re.sub(rf"\b(?:{known})\b", "", words(column)).strip()


def _has(word: str, column: str) -> bool:
    return bool(re.fullmatch(containing(word), words(column)))
