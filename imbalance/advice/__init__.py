"""The study's analysis, run on a user's table or scores."""
