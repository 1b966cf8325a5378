"""The sizes past which isoword refuses its input."""

MAX_UTTERANCE_S = 60.0
MAX_VOCABULARY = 20_000
MAX_WORD_LENGTH = 300  # in characters, and in phones; the time to build a word grows with its square
MIN_SAMPLE_RATE, MAX_SAMPLE_RATE = 4000, 768_000
MAX_OPEN_FILE_BYTES = 1 << 28  # of one utterance, so that an endless stream is refused
