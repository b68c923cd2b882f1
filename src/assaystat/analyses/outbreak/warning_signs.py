"""Findings that point to causes which a model of common pathogens cannot see."""

from dataclasses import dataclass


@dataclass(frozen=True)
class WarningSign:
    """`header` matches the words of a column that records the sign."""

    finding: str
    header: str
    causes: str
    advice: str
    sources: tuple[str, ...]


_BOTULISM = 'Public Health Agency of Canada, "Symptoms of botulism"'
_MARINE = 'CDC Yellow Book, "Food Poisoning from Marine Toxins"'
_SCOMBROID = 'Minnesota Department of Health, "Scombroid Fish Poisoning"'

# The most urgent first. The manual gives the sources' addresses.
SIGNS = {
    "neurological": WarningSign(
        "Neurological signs",
        "neuro(?:logic|logical)?(?: signs| symptoms)?",
        "botulism, and shellfish or other marine toxins",
        "Botulism typically starts after 12 to 72 hours, and paralytic shellfish poisoning after "
        "30 minutes to 4 hours. Either can be life-threatening: get the patients to a doctor now.",
        (_BOTULISM, _MARINE),
    ),
    "mushrooms": WarningSign(
        "Mushrooms were eaten",
        "(?:wild )?mushrooms?",
        "amatoxin (death cap) poisoning",
        "It can pass for viral gastroenteritis and then destroy the liver. If the mushrooms may "
        "have been wild, call a poison centre now.",
        ("Vo et al., MMWR 2017, on Amanita phalloides poisonings in Northern California",),
    ),
    "bloody_stools": WarningSign(
        "Bloody stools",
        "bloody(?: stools?| diarrho?ea)?",
        "Shiga toxin-producing E. coli (STEC) and Shigella",
        "STEC usually starts after 2 to 8 days and can lead to kidney failure, above all in young "
        "children and the elderly; Shigella starts after 1 to 2 days. Have stools tested for both.",
        ('CDC, E. coli "Signs and Symptoms"', "CDC, symptoms of Shigella infection"),
    ),
    "flushing": WarningSign(
        "Flushing",
        "(?:facial )?flushing",
        "histamine (scombroid) poisoning",
        "It starts within minutes to hours of eating badly chilled fish, such as tuna or "
        "mackerel, even if it was cooked or canned.",
        (_SCOMBROID,),
    ),
    "fish": WarningSign(
        "Fish or shellfish was eaten",
        "fish|shellfish|seafood",
        "histamine (scombroid) poisoning, ciguatera and shellfish toxins",
        "Cooking does not destroy these. Ask about flushing, tingling, dizziness and weakness.",
        (_MARINE, _SCOMBROID),
    ),
}
