"""What the other utterances say for each word of an utterance's shortlist."""

from dataclasses import dataclass

import numpy as np

from isoword.decoding.classes import Classes, Others
from isoword.decoding.peers import Peers, others_sum
from isoword.decoding.shortlist import Shortlists


@dataclass(frozen=True)
class SupportOptions:
    """The weight of each term beside kl's 1, as fitted on held-out training speakers."""

    votes: float = 2.1  # of the speaker's utterances with the most similar patterns
    own_misfit: float = 1.7  # to the speaker's other utterances of the word
    own_level: float = 0.25  # a word that scores well whatever this speaker says is marked down
    popularity: float = 0.3
    shared_misfit: float = 0.35  # to everyone's utterances of the word
    shared_level: float = 0.2  # the same as own_level, beyond the word's level in all utterances

    # Imagined utterances that say nothing, which shrink each estimate where its count is small.
    own_shrink: float = 2.5
    shared_shrink: float = 1.0
    level_shrink: float = 10.0

    few_utterances: int = 50  # in all, give the terms over all speakers half their weight
    most_skew: float = 2.0  # of the word counts; more would let one frequent word take its neighbours
    sureness: int = 3  # the power of a belief, which counts it only where it is near 1


class Support:
    def __init__(self, lists: Shortlists, speakers: np.ndarray, options: SupportOptions) -> None:
        everyone = np.zeros_like(speakers)
        self._lists, self._options = lists, options
        self._shared = Classes(lists.patterns, lists.words, everyone)
        self._peers = Peers.find(lists.patterns, speakers)
        self._own_sums = others_sum(lists.patterns, lists.words, speakers)
        self._shared_sums = others_sum(lists.patterns, lists.words, everyone)

    def __call__(self, own: Others, beliefs: np.ndarray) -> np.ndarray:
        """(utterances, shortlist) from the soft labels, and the speaker's `own` sets under them."""
        level = self._level(own)
        few = self._options.few_utterances / len(beliefs)
        return self._from_speaker(own, level, beliefs) + self._from_everyone(level, beliefs) / (1 + few**2)

    def _level(self, own: Others) -> np.ndarray:
        """Each word's mean in the patterns of the speaker's other words."""
        count, sums = self._own_sums
        return (sums - own.counts * own.own_means) / (count - own.counts + self._options.level_shrink)

    def _from_speaker(self, own: Others, level: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
        options = self._options
        said_again = beliefs * np.minimum(own.counts, 1)
        repeated_share = float(said_again.sum()) / len(beliefs)
        votes = repeated_share**0.5 * self._peers.votes(self._lists.words, beliefs)

        # A word that nobody said has no misfit. Lest it win for that alone, the usual misfit of
        # a repeated word is forgiven, as far as speakers do repeat words.
        misfit = self._lists.misfit(own)
        forgiven = float(np.sum(said_again * misfit)) / len(beliefs)
        excess = (misfit - forgiven) * own.counts / (own.counts + options.own_shrink)
        return options.votes * votes - options.own_misfit * excess - options.own_level * level

    def _from_everyone(self, own_level: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
        options, shared = self._options, self._shared.of_others(beliefs)
        misfit = self._lists.misfit(shared) * shared.counts / (shared.counts + options.shared_shrink)
        count, sums = self._shared_sums
        level = own_level - sums / (count + options.level_shrink)
        popularity = self._popularity(beliefs)
        return options.popularity * popularity - options.shared_misfit * misfit - options.shared_level * level

    def _popularity(self, beliefs: np.ndarray) -> np.ndarray:
        """Each word's log prior, from its count in the other utterances.

        This is Pólya's urn. Its skew is how much more often than by chance two utterances are the same word.
        It is never below 0, so counts that look even give no word an advantage.
        """
        words, vocabulary = self._lists.words, self._lists.patterns.shape[1]
        weights = beliefs**self._options.sureness
        in_others = np.bincount(words.ravel(), weights.ravel()).astype(np.float32)[words] - weights
        of_utterance = weights.sum(axis=1, dtype=float)
        pairs = of_utterance.sum() ** 2 - of_utterance @ of_utterance
        pairs_of_one_word = np.sum(weights * in_others)
        skew = vocabulary * pairs_of_one_word / pairs - 1
        return np.log1p(float(np.clip(skew, 0, self._options.most_skew)) * in_others)
