"""The sizes past which isoword refuses its input."""

MAX_UTTERANCE_S = 60.0
MAX_VOCABULARY = 20_000
MIN_SAMPLE_RATE = 4000
