"""The numbers behind adaptation and confidence. They are part of the model file."""

from msgspec import Struct


class VarietyOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """When a speaker's utterances show the voice, and not merely the few words that were said."""

    least_utterances: int = 6
    least_words: float = 3.5  # by `decoding.variety.variety`; two words and their errors seldom reach it
    share_of_words: float = 0.75  # of a vocabulary so small that this is fewer
    doubt_words: float = 10.0  # with so many, the confidence rests half on the utterance alone


class DecodingOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """`DECODING` has the values for new models, and what each means."""

    scale: float
    least_posterior: float
    transform_prior_frames: float
    variety: VarietyOptions = VarietyOptions()
    unadapted_weight: float = 0.75  # times its own, of a network beside members that have adapted


DECODING = DecodingOptions(
    scale=0.035,  # calibrates the posterior: on held-out speakers the best value lay between 0.02 and 0.05
    least_posterior=0.05,  # of a word that adaptation learns from
    transform_prior_frames=300.0,  # of the model's own statistics, which hold fMLLR near the identity
)

FORMAT_1_DECODING = DecodingOptions(
    scale=0.035,
    least_posterior=0.05,
    transform_prior_frames=300.0,
    variety=VarietyOptions(least_utterances=6, least_words=3.5, share_of_words=0.75, doubt_words=10.0),
    unadapted_weight=1.0,
)
"""What models of format 1 are used with. These values never change."""
