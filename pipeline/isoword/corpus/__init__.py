"""Corpora: audio, layouts, lexicons, checks and splits."""
