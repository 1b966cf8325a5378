"""Reporting: word lists, error rates, statistics and the page."""
