"""Says in the answer what was counted, from which columns, and what was left out."""

from collections.abc import Mapping, Sequence

from assaystat.core.result import Note
from assaystat.core.wording import counted, listed, listing
from assaystat.tables.rows.rows import RowAccount

_WORTH_SAYING = 0.02  # of the rows


def accounted(
    notes: Sequence[Note], columns: Mapping[str, str | None], count_last: bool = False
) -> tuple[Note, ...]:
    """The notes, with each group's count after its leading sentence.

    With `count_last` it ends the answer, for one whose leading sentence opens a list.
    """
    taken = [f"{role} {column}" for role, column in columns.items() if column]
    accounts = {note.group: note for note in notes if isinstance(note, RowAccount)}
    unused, remarks = (accounts[""].unused, accounts[""].remarks) if "" in accounts else ((), ())
    summed_up = any(note.level == "answer" and not note.group for note in notes)
    said: list[Note] = []
    answers = [(note.group, at) for at, note in enumerate(notes) if note.level == "answer"]
    places = dict(answers if count_last else reversed(answers))
    for at, note in enumerate(notes):
        said.append(note)
        if places.get(note.group) == at and (account := accounts.get(note.group)):
            lines = []
            if account.noun == "isolate" and not (note.group and summed_up):
                used = counted(account.used, account.unit(long=bool(columns.get("drug"))))
                lines.append(f"Counted {used}{f', with {listed(taken)}' if taken else ''}.")
            if account.lost_share > _WORTH_SAYING:
                lines.append(account.loss)
            said += [Note("answer", " ".join(lines), note.group)] if lines else []
            if not note.group:  # what a filter passed over belongs beside the count
                said += [each for each in remarks if each.level == "answer"]
                remarks = [each for each in remarks if each.level != "answer"]
    said += remarks
    if taken:
        said.append(Note("info", f"Columns taken: {', '.join(taken)}."))
    if unused:
        said.append(Note("info", f"Columns not used: {listing(unused, 30)}."))
    return tuple(said)
