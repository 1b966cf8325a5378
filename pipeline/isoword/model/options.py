"""The numbers behind adaptation and confidence. They are part of the model file."""

from msgspec import Struct


class DecodingOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """`DECODING` has the values for new models, and what each means."""

    scale: float
    least_posterior: float
    transform_prior_frames: float


DECODING = DecodingOptions(
    scale=0.035,  # calibrates the posterior: on held-out speakers the best value lay between 0.02 and 0.05
    least_posterior=0.05,  # of a word that adaptation learns from
    transform_prior_frames=300.0,  # of the model's own statistics, which hold fMLLR near the identity
)

FORMAT_1_DECODING = DecodingOptions(scale=0.035, least_posterior=0.05, transform_prior_frames=300.0)
"""What models of format 1 were used with. These values never change."""
