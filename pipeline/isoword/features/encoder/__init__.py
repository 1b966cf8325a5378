"""A pretrained encoder as a front end: its weights, the graph that runs them, and its frames."""

from isoword.features.encoder.whisper import Encoder

__all__ = ["Encoder"]
