"""Learners: each turns a corrected sample into log-odds."""
