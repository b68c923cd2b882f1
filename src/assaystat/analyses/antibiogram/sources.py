"""Says where the calls come from, and what speaks against them."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from assaystat.analyses.antibiogram.names import drug_name, species_name
from assaystat.analyses.antibiogram.read import CalledResults, DrugPanel
from assaystat.core.calls import CALLS, NO_CALL, UNDETERMINED
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import counted, listed, some_listed

_ORIGINS = frozendict(
    {
        "breakpoints": "your breakpoints",
        "export": "the file's own calls",
        "given cut-off": "your cut-offs",
        "local cut-off": "cut-offs estimated from these results",
    }
)
_MOST_NAMED, _MOST_UNCALLED = 8, 4


def sources(panel: DrugPanel) -> Iterator[Note]:
    drugs = {
        source: {each.results.drug for each in panel.drugs if each.source == source}
        for source in (*_ORIGINS, "none")
    }
    origins = [
        f"{origin} ({counted(len(drugs[source]), 'drug')})"
        for source, origin in _ORIGINS.items()
        if drugs[source]
    ]
    said = [f"The calls come from {listed(origins)}."] if origins else []
    if drugs["given cut-off"] or drugs["local cut-off"]:
        said.append(
            "A cut-off tells the wild type from the non-wild type, which has probably acquired "
            "resistance. It does not say whether treatment will work."
        )
    if uncalled := [each for each in panel.drugs if each.source == "none"]:
        uncalled.sort(key=lambda each: -each.size)
        names = some_listed(
            [*dict.fromkeys(_name(panel, each) for each in uncalled)], _MOST_UNCALLED
        )
        said.append(
            f"No call can be made for {names}, whose results are too few or do not "
            f"show where the wild type ends. Give {named('breakpoints')} or {named('cutoffs')}."
        )
    yield Note("answer", " ".join(said))


def revisions(panel: DrugPanel) -> Iterator[Note]:
    time = panel.export.time
    for each in panel.drugs:
        if time and (found := each.revision(time)):
            labels = each.results.rows.text(time)[0]
            scale, call = each.counts.scale, CALLS[found.call]
            before, after = (f"not {call}", call) if found.into else (call, f"not {call}")
            yield Note(
                "warning",
                f"The breakpoint for {_name(panel, each)} seems to have been revised: by the "
                f"file's calls, {scale.label(found.bin)} {scale.unit} was {before} until "
                f"{labels[found.last_before]}, and {after} from {labels[found.first_after]}. That "
                f"can fake a trend. Give {named('breakpoints')} to call all the results alike.",
            )


def disagreements(panel: DrugPanel) -> Iterator[Note]:
    """Where the user's breakpoints and the export's own calls part."""
    opposed: Counter[str] = Counter()
    undecided: Counter[str] = Counter()
    for each in panel.drugs:
        if each.source == "breakpoints":
            differs = each.used & ~np.isin(each.own, (NO_CALL, UNDETERMINED))
            differs &= each.own != each.calls
            for found, open_ in ((opposed, False), (undecided, True)):
                chosen = differs & ((each.calls == UNDETERMINED) == open_)
                found[each.results.drug] += int(each.results.rows.count[chosen].sum())
    for found, text in (
        (opposed, "Your breakpoints give another call than the file's own for"),
        (undecided, "The file has a call where your breakpoints cannot decide, for"),
    ):
        if drugs := [f"{drug_name(drug)} {number:,}" for drug, number in (+found).most_common()]:
            names = some_listed(drugs, _MOST_NAMED)
            yield Note("info", f"{text} {counted(found.total(), 'result')}: {names}.")


def _name(panel: DrugPanel, each: CalledResults) -> str:
    drug, species = each.results.drug, each.results.species
    several = any(other.results.species != species for other in panel.drugs)
    return drug_name(drug) + f" in {species_name(species)}" * bool(several and species)
