"""Timings, run by `python run.py bench`. The figures are in docs/speed.md."""
