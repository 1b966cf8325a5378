"""How many different words a speaker said, and so how far the speaker's utterances show the voice.

From one word, or a few clips, normalisation takes the word for the voice, and adaptation only confirms
each utterance's first answer.
"""

import numpy as np

from isoword.model.options import DecodingOptions, VarietyOptions

LOWEST_SCORE = -1e30  # stands for -inf, so that a row with no possible word gives no NaN


def variety(words: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    """(speakers,) the effective number of each one's words: 1 / the chance that two utterances are the same.

    So a few stray answers among many takes of one word hardly count.
    """
    (speaker_of_pair, _), takes = np.unique([speakers, words], axis=1, return_counts=True)
    return np.bincount(speakers) ** 2 / np.maximum(np.bincount(speaker_of_pair, takes**2), 1)


def enough_variety(vocabulary: int, options: VarietyOptions) -> float:
    return min(options.least_words, options.share_of_words * vocabulary)


def shows_voice(
    words: np.ndarray, speakers: np.ndarray, vocabulary: int, options: VarietyOptions
) -> np.ndarray:
    """(utterances,) whether each one's speaker said enough, going by the `words` that were heard."""
    many = np.bincount(speakers) >= options.least_utterances
    if not many.any():
        return many[speakers]
    varied = variety(words, speakers) >= enough_variety(vocabulary, options)
    return (many & varied)[speakers]


def agreement_with(
    alone: np.ndarray, adapted: np.ndarray, speakers: np.ndarray, options: DecodingOptions
) -> np.ndarray:
    """(utterances,) the factor on the confidence of each adapted answer, from the scores of both passes.

    Adaptation learns from its own answers, and so grows sure of the wrong ones too. The fewer the speaker's
    words, the more the confidence rests on the posterior that the answer has from the utterance alone.
    """
    alone = np.maximum(alone, LOWEST_SCORE)
    odds = np.exp(options.scale * (alone - alone.max(axis=1, keepdims=True)))
    posterior_alone = odds[np.arange(len(odds)), adapted.argmax(axis=1)] / odds.sum(axis=1)
    doubt_words = options.variety.doubt_words
    doubt = doubt_words / (doubt_words + variety(alone.argmax(axis=1), speakers)[speakers])
    return 1 - doubt * (1 - posterior_alone)
