"""The options that several analyses share."""

from collections.abc import Sequence
from typing import Annotated, Literal

from assaystat.analyses import picks
from assaystat.core.options import (
    Data,
    Header,
    Help,
    Label,
    Pairs,
    Period,
    Picked,
    Withheld,
    Within,
)

type ColumnName = Annotated[str | None, Header()]
type ColumnNames = Annotated[Sequence[str], Header()]

type TableOption = Annotated[
    Data,
    Label("Table"),
    Help("The table: CSV, TSV or pipe-separated text (also gzipped), a workbook or Parquet."),
]
type Mic = Annotated[
    ColumnName, Help("Column of MICs in mg/L, if its header does not make it plain.")
]
type Zone = Annotated[
    ColumnName, Help("Column of inhibition zones in mm, if its header does not make it plain.")
]
type Sign = Annotated[
    ColumnName, Help("Column of signs such as <= and >, if they stand apart from the MICs.")
]
type DrugName = Annotated[
    str | None, Picked(picks.drugs), Help("The drug to analyse, in a table that holds several.")
]
type DrugNames = Annotated[Sequence[str], Picked(picks.drugs)]
type Log2 = Annotated[bool, Help("The MICs in the table are already log2 values.")]
type PoolSpecies = Annotated[
    bool, Help("Analyse several species together, although their wild types may differ.")
]
type Time = Annotated[
    ColumnName, Help("Column of years or dates, if its header does not make it plain.")
]
type Adjust = Annotated[
    ColumnNames,
    Label("Adjust for"),
    Help("Hold this column fixed, such as source, region or lab. May be repeated."),
]
type Cluster = Annotated[
    ColumnName, Help("Column of labs or farms whose isolates are not independent.")
]
type Scatter = Annotated[
    Literal["auto", "none"],
    Help('Allow for periods that differ by batch or outbreak. "none" assumes that they do not.'),
]
type PeriodOption = Annotated[Period, Help("The period into which dates are grouped.")]
type DayFirst = Annotated[
    bool | None, Help("Whether 03/04/2022 is the 3rd of April. Needed only where it matters.")
]
type Count = Annotated[
    ColumnName, Help('Column of frequencies, if a row stands for several isolates, or "none".')
]
type FirstIsolate = Annotated[
    bool, Help("Keep only each patient's first isolate of a species in each period.")
]
type Patient = Annotated[
    ColumnName, Help("Column that names the patient, if its header does not make it plain.")
]
type Episode = Annotated[
    int | None,
    Within(1, 36_500),
    Label("Episode in days"),
    Help("Keep only first isolates, and count a patient again after this many days."),
]
type IsolateTime = Annotated[
    ColumnName, Help("Column of years or dates that says which isolate came first.")
]
type KeepRepeats = Annotated[
    bool, Help("Count a row again although it has an earlier row's id and all its cells.")
]
type Weight = Annotated[
    ColumnName,
    Help("Column of sampling weights: how many isolates each stands for."),
]
type By = Annotated[
    ColumnNames, Label("Groups"), Help("Analyse each value of this column apart. May be repeated.")
]
type Where = Annotated[
    Pairs,
    Label("Filter"),
    Picked(picks.filters),
    Help(
        "Keep only rows with COLUMN=VALUE, or in a range such as year=2019..2023. May be repeated."
    ),
]
type Sheet = Annotated[
    str | None,
    Help('The sheet to read, or "all" to join sheets with the same columns.'),
]
type Encoding = Annotated[
    str | None,
    Help("The encoding of a text table, such as utf-8 or cp1252, if its signs come out garbled."),
]
type FillDown = Annotated[
    ColumnNames, Help('Column in which a blank cell means "as above". May be repeated.')
]
type AsWritten = Annotated[
    bool,
    Help("Take the table as it stands: seek no summaries, blocks, percentages or synonyms in it."),
]
type Jobs = Annotated[
    int | None,
    Within(1, 1_024),
    Withheld(),
    Help("The number of processes. Otherwise all cores are used for a long run."),
]
type Seed = Annotated[int, Within(0, 2**63), Help("Fixes anything random.")]
type Replicates = Annotated[
    int, Within(10, 1_000_000), Help("The number of simulated data sets for each setting.")
]
type Scheduler = Annotated[
    str | None, Withheld(), Help("The address of a dask scheduler to run on.")
]
type Resume = Annotated[
    str | None,
    Withheld(),
    Help("A folder that keeps finished cells, so that an interrupted run goes on from them."),
]
