import json

import pandas as pd
import plotly.graph_objects as go
import pytest

from imbalance.errors import ImbalanceError
from imbalance_site import ledger, page, pins, prose
from imbalance_site.pins import Pin


@pytest.mark.parametrize(
    ("value", "format", "shown", "allowance"),
    [
        (0.24449, ".3f", "0.244", 5e-4),
        (2005, ",.0f", "2,005", 0.5),
        (0.0668, ".1%", "6.7%", 5e-4),
        (-0.02, "+.2f", "−0.02", 5e-3),
        (-1e-5, "+.3f", "0.000", 5e-4),
    ],
)
def test_tolerance_is_half_the_last_printed_digit(value, format, shown, allowance):
    pin = Pin(value, format)
    assert (pin.shown, pin.allowance) == (shown, pytest.approx(allowance))
    assert pin.difference(Pin(value + 0.9 * allowance, format)) is None
    assert "computed" in pin.difference(Pin(value - 1.1 * allowance, format))


def test_widening_a_tolerance_must_itself_be_accepted():
    assert Pin(0.5, ".3f").difference(Pin(0.5, ".3f", 0.1, "chaotic"))
    assert Pin(0.5, ".3f", 0.1, "chaotic").difference(Pin(0.55, ".3f", 0.1, "chaotic")) is None


def test_accepting_keeps_pins_that_hold_so_that_drift_cannot_creep():
    old, new = (
        {"a": Pin(0.5, ".2f"), "b": Pin(1.0, ".2f"), "gone": Pin("x")},
        {"a": Pin(0.504, ".2f"), "b": Pin(2.0, ".2f")},
    )
    assert pins.accepted(old, new) == {"a": old["a"], "b": new["b"]}


def test_pin_files_round_trip_and_bad_ones_are_named(tmp_path):
    file, content = (
        tmp_path / "page.json",
        {"a | é": Pin(0.0, ".2f", 0.1, "why"), "word": Pin("equal"), "empty": Pin(None)},
    )
    pins.write(file, content)
    assert pins.read(file) == content
    for text, message in (("{", "not a pin file"), (json.dumps({"format": 2}), "Upgrade")):
        file.write_text(text)
        with pytest.raises(ImbalanceError, match=message):
            pins.read(file)


def text(words):
    return {"t": "Str", "c": words}


def within(kind, name, node, **attributes):
    return {"t": kind, "c": [["", [name], list(attributes.items())], [node]]}


@pytest.mark.parametrize(
    ("node", "passes"),
    [
        (text("F1"), True),
        (text("(7%)"), False),
        (text("top-10"), False),
        (within("Span", "const", text("0.5")), True),
        (within("Span", "pin", text("0.5"), token="real"), True),
        (within("Span", "pin", text("0.5"), token="guessed"), False),
        (within("Span", "claim", text("beats")), False),
        (within("Span", "claim", text("7"), token="real"), False),
        ({"t": "Code", "c": [["", [], []], "0.33"]}, False),
        ({"t": "Code", "c": [["", [], []], "reg_lambda=10"]}, True),
        ({"t": "Math", "c": [{"t": "InlineMath"}, "AP = 0.33"]}, False),
        ({"t": "RawInline", "c": ["html", "<b>0.33</b>"]}, False),
        (within("Div", "cell-output", {"t": "CodeBlock", "c": [["", [], []], "0.33"]}), False),
    ],
)
def test_what_counts_as_a_typed_number(node, passes):
    assert (not prose.problems({"meta": {}, "blocks": [node]}, {"real"})) == passes


@pytest.fixture
def recorded(tmp_path, monkeypatch):
    monkeypatch.setenv("QUARTO_PROJECT_ROOT", str(tmp_path))
    monkeypatch.setenv("QUARTO_DOCUMENT_FILE", "page.qmd")
    return lambda: ledger.read(ledger.path(tmp_path, tmp_path / "page.qmd"))


def test_claims_need_real_comparisons(recorded):
    for words, holds in {
        "all": [True, True],
        "some": [True, False],
        "none": pd.Series([], dtype=bool),
        "number": 0.3,
    }.items():
        page.claim(words, holds)
    assert recorded().false_claims == ["some", "none", "number"]


def test_a_figure_may_print_only_pinned_numbers(recorded):
    with pytest.raises(ValueError, match=r"prints 0\.331"):
        page.show("figure", go.Figure().add_annotation(text="AP 0.331"), "A figure")
    with pytest.raises(ValueError, match="alt text"):
        page.show("figure", go.Figure(), "AP is 0.331")
