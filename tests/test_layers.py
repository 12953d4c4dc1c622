"""Imports go one way, and the command line starts without the heavy ones."""

import ast
import subprocess
import sys

import pytest

from imbalance import paths

DRAWING = {"imbalance_site", "dvq_theme", "plotly", "IPython", "argparse"}


@pytest.mark.parametrize(
    ("files", "forbidden"), [("imbalance/**/*.py", DRAWING | {"experiments"}), ("experiments.py", DRAWING)]
)
def test_the_science_knows_nothing_of_the_site(files, forbidden):
    nodes = [node for file in paths.CHECKOUT.glob(files) for node in ast.walk(ast.parse(file.read_text()))]
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert imported
    assert not {name.split(".")[0] for name in imported} & forbidden


def test_help_does_not_import_numpy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "imbalance_site", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "audit" in result.stdout
    assert "numpy" not in result.stderr
