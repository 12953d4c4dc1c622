"""A user's table with its labels read, from which other columns can be asked for by name."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from imbalance.errors import InputError
from imbalance.reading.files import read_table
from imbalance.reading.labels import read_labels
from imbalance.reading.names import find_column
from imbalance.reading.numbers import NumberReader, as_text

Table: TypeAlias = pd.DataFrame | str | Path


@dataclass(frozen=True, eq=False)
class Labelled:
    """`notes` gathers every treatment that the user should hear of."""

    table: pd.DataFrame
    target: str
    y: np.ndarray
    reader: NumberReader
    notes: list[str]

    @classmethod
    def read(cls, source: Table, target: str, positive: object = None, decimal: str | None = None) -> Self:
        table = read_table(source, target)
        target = find_column(str(target), table)
        labels, which = read_labels(table[target], positive)
        notes = [which + " It is not the rarer one, so check --positive." * bool(labels.mean() > 0.5)]
        if len(labels) < len(table):
            unlabelled = table.drop(labels.index)
            if filled := int(unlabelled.apply(lambda column: as_text(column).notna()).any(axis="columns").sum()):
                notes.append(f"Rows left out for having no label: {filled:,}.")
            table = table.loc[labels.index].reset_index(drop=True)
        return cls(table, target, labels.to_numpy(dtype=np.int8), NumberReader.for_table(table, decimal), notes)

    def column(self, name: str) -> pd.Series:
        if (found := find_column(str(name), self.table)) == self.target:
            raise InputError(f"Column {found!r} holds the labels, so it cannot serve as anything else.")
        return self.table[found]

    def numbers(self, name: str) -> np.ndarray:
        read = self.reader.read(column := self.column(name))
        if read is None or np.isnan(read[0]).all():
            raise InputError(f"Column {column.name!r} must hold numbers; it begins with {str(column.iloc[0])[:40]!r}.")
        return read[0]

    def amounts(self, name: str) -> np.ndarray:
        values = self.numbers(name)
        if (values < 0).mean() > 0.5:
            raise InputError(f"Most amounts in {name!r} are negative. Give what is at stake as a positive number.")
        if odd := np.count_nonzero(~(values >= 0)):
            self.notes.append(f"For costs, {odd:,} missing or negative amounts count as the median or as 0.")
        return np.nan_to_num(values, nan=float(np.nanmedian(values))).clip(0)
