"""The figures that another processor may compute differently, and by how much.

`python run.py bench fragility` finds them. Slower studies need no such list: their tables are committed.
"""

from imbalance_site.page import tolerate


def tolerate_chaotic_fits() -> None:
    """Unweighted LightGBM on Sparkov, and every effect that is measured from it."""
    rounds = "a runaway fit: reordering the categories moves its mean round by 17"
    scores = "a runaway fit: reordering the categories moves its means by up to 0.004"
    for key in ("grid | Sparkov*, LightGBM, Full data, rounds | *", "rounds | Sparkov*, Full data | Ours"):
        tolerate(key, 40, why=rounds)
    for key in (
        "slopes | Sparkov*, Full data, LightGBM | *",
        "means | Sparkov*, LightGBM | Full data",
        "grid | Sparkov*, LightGBM, *, [AR]* | *",
    ):
        tolerate(key, 0.01, why=scores)
