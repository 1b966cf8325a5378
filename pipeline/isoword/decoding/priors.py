"""Moved to corpus/priors.py."""

from isoword.corpus.priors import read_priors

__all__ = ["read_priors"]
