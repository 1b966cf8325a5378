"""From a model's scores to its answers: the one way for runs, commands and the API."""

from dataclasses import replace

from numpy.typing import ArrayLike

from isoword.decoding.correction import Decision, correct
from isoword.decoding.scores import Scores


def decide(
    scores: Scores, *, correction: str, priors: ArrayLike | None = None, games: int = 1000, seed: int = 0
) -> Decision:
    """Where no speaker is named there is no correction, so no utterance affects another's answer."""
    any_named = bool((scores.speakers != "").any())
    decision = correct(
        scores.loglik,
        speakers=scores.speakers,
        bias=correction if any_named else "none",
        priors=priors,
        scale=scores.scale,
        games=games,
        seed=seed,
    )
    return replace(decision, presence=scores.presence, agreement=scores.agreement)
