"""The site, the reports and the command line."""
