"""Decoding: scores, speaker adaptation, the bias and the tournament."""
