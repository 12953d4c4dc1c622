"""Two classes, however they are spelled."""

import pandas as pd

from imbalance.errors import InputError
from imbalance.reading.names import plain
from imbalance.reading.numbers import TRUTH, as_text


def _spelling(text: str, truth: dict[str, float]) -> str:
    """One spelling for 1, 1.0, 1,0, yes and TRUE."""
    try:
        return f"{truth[text] if text in truth else float(text.replace(',', '.')):.15g}"
    except ValueError:
        return text


def read_labels(column: pd.Series, positive: object = None) -> tuple[pd.Series, str]:
    """True or False for the rows that have a label, and a sentence on which class is the positive one."""
    codes, written = pd.factorize(column)
    text = as_text(pd.Series(written, dtype=object))
    # "None" can be a class ("None" or "Default"), and a repeated header is no label.
    if text.nunique() == 1:
        text = text.mask(pd.Series(written).astype(str).str.strip().str.lower() == "none", "none")
    spelled = text.mask(text.map(plain) == plain(column.name)) if text.nunique() > 2 else text
    truth = {} if set(spelled.dropna()) == {"f", "n"} else TRUTH  # Fraud and normal, not false and no.
    spelled = spelled.map(lambda text: _spelling(text, truth), na_action="ignore")
    labels = pd.Series(spelled.array.take(codes, allow_fill=True), index=column.index).dropna()
    counts = labels.value_counts()
    shown = {name: str(written[spelled.tolist().index(name)]).strip()[:40] for name in counts.index[:6]}
    listed = ", ".join(f"{word!r} ({counts[name]:,})" for name, word in shown.items())
    if len(counts) < 2:
        found = f"one class, {listed}" if listed else "no labels"
        blanks = " If a blank means the other class, fill the blanks in." * (0 < len(labels) < len(column))
        raise InputError(f"Column {column.name!r} holds {found}. Two classes are needed.{blanks}")
    if positive is not None:
        if (chosen := _spelling(str(positive).strip().lower(), truth)) not in counts:
            raise InputError(f"No row of {column.name!r} has the label {positive!r}. It holds {listed}.")
    elif len(counts) > 2:
        raise InputError(
            f"Column {column.name!r} holds {len(counts):,} classes: {listed}. "
            "Mend the labels, or give --positive to set one against the rest."
        )
    elif set(counts.index) in ({"0", "1"}, {"-1", "1"}):
        chosen = "1"
    elif counts.iloc[0] == counts.iloc[1]:
        raise InputError(
            f"The classes of {column.name!r} are equally common: {listed}. Say which to find with --positive."
        )
    else:
        chosen = counts.index[-1]
    against = f", against {len(counts) - 1:,} other classes together" * (len(counts) > 2)
    return labels == chosen, f"The positive class is {shown.get(chosen, chosen)!r}{against}."
