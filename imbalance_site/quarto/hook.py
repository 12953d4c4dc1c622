"""Quarto runs this with `before` and with `after`."""

import sys

from imbalance_site import hooks
from imbalance_site.cli import plain_errors

if __name__ == "__main__":
    with plain_errors():
        {"before": hooks.before_render, "after": hooks.after_render}[sys.argv[1]]()
