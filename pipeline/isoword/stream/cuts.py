"""From the sounds of a long recording to cuts with labels, and notes where a label is in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from isoword.stream.likeness import LOG_LENGTH, first_guess, log_student, turn_log_odds, word_log_odds
from isoword.stream.matching import Fit, Matches, match
from isoword.stream.segmenter import MARGIN_S
from isoword.stream.survey import Guess, Survey

SURE = 0.9  # a label is written only if it has this probability
CERTAIN = 0.995  # and this one, next to a label in doubt
SOFT = 0.02  # with no prompts, a sound that has this chance of being a word is kept
ODD = 1.0  # log odds of being a word, below which a sound is unlike the others
WORDLIKE = 3.0  # and above which it is never passed over in silence
NEARLY_ALL = 0.95
STRAY = 0.005  # the share of words that are on no list; only a model can tell them from repeats
USUAL_SLOPE = 0.5  # of the log of a word's length on the log of its spelling's, until it is learnt
ROUNDS = 3  # of matching, and of learning from the match
SLIPS = 0.1  # skips, and also repeats, that a whole list is first expected to have
MOST_SLIP = 0.1  # the highest chance of each that is learnt for a prompt
MODEL_SLIP = 0.02  # the chance that is first expected where a model can check it
MODEL_DOUBT = 0.02  # the share of words that a model gets wrong without any sign of it
PRESENCE_LIMITS = (0.03, 0.8)  # a new voice or room can mislead a model about what is a word at all
LEAST_LENGTH_SPREAD = 0.2  # of the log of a word's length, around what its spelling suggests


@dataclass(frozen=True)
class Cut:
    start_s: float
    end_s: float
    word: str = ""  # empty if it is unknown or in doubt
    note: str = ""  # why it is in doubt
    prompt: int = -1  # the index of its likeliest prompt, if there are any


def unprompted_cuts(found: Survey) -> list[Cut]:
    """A cut for each sound that may be a word, labelled only where a model is sure."""
    cuts = []
    for sound, guess, is_word in zip(found.sounds, found.guesses, first_guess(found.traits), strict=True):
        word = guess.word
        if word and guess.words[word] * guess.presence >= SURE and is_word > SOFT:
            cuts.append(Cut(sound.start_s, sound.end_s, word))
        elif is_word > SOFT:
            note = "perhaps no word" if is_word < 0.5 else f"perhaps {word}" if word else ""
            cuts.append(Cut(sound.start_s, sound.end_s, note=note))
    return cuts


def prompted_cuts(found: Survey, prompts: Sequence[str], known: Sequence[str] = ()) -> list[Cut]:
    """A cut for each sound that may be a prompt. `known` are the words of the model that guessed, if any."""
    matches, log_odds = _matches(found, prompts, known, lenient=False)
    cuts = _cuts(found, prompts, matches)
    for i in np.flatnonzero(log_odds > WORDLIKE).tolist():
        stray = Cut(found.sounds[i].start_s, found.sounds[i].end_s, note="a word, but perhaps no prompt")
        cuts.setdefault(i, stray)
    strict = [cuts[i] for i in sorted(cuts)]
    if known or [cut.word for cut in strict] == list(prompts):
        return strict

    # A word may be whispered, creaky or spoilt. If such sounds make up exactly the prompts that are missing,
    # only they stay in doubt.
    lenient = _cuts(found, prompts, _matches(found, prompts, known, lenient=True)[0])
    if not _is_whole(list(lenient.values()), len(prompts)):
        return strict
    for i, cut in lenient.items():
        if cut.word and log_odds[i] < ODD:
            note = f"perhaps {cut.word}; it is unlike the other words, and if it is none, labels are shifted"
            lenient[i] = replace(cut, word="", note=note)
    return list(lenient.values())


def _is_whole(cuts: Sequence[Cut], prompts: int) -> bool:
    """Whether nearly every prompt is labelled, with no sign of a slip."""
    return sum(bool(cut.word) for cut in cuts) >= NEARLY_ALL * prompts and slips(cuts, prompts) == ([], [])


def _matches(
    found: Survey, prompts: Sequence[str], known: Sequence[str], *, lenient: bool
) -> tuple[Matches, np.ndarray]:
    """The last round's matches, and its log odds that each sound is a word."""
    is_word, matches = first_guess(found.traits), None
    slip = MODEL_SLIP if known else SLIPS / len(prompts)
    for _ in range(ROUNDS):
        log_odds = word_log_odds(found.sounds, found.traits, is_word)
        if lenient:
            log_odds = np.maximum(log_odds, turn_log_odds(found.sounds, found.traits, is_word))
        on_list = -np.logaddexp(-log_odds, np.log(STRAY)) if known else log_odds
        fit = _fit(
            on_list, _length_fit(found, prompts, is_word, matches), _model_fit(found.guesses, known, prompts)
        )
        matches = match(fit, sounds=len(is_word), prompts=len(prompts), slip=slip)
        is_word = np.minimum(np.bincount(matches.sound, matches.probability, len(is_word)), 1)
        takes = np.bincount(matches.prompt, matches.probability, len(prompts))
        slip = min((np.abs(takes - 1).sum() / 2 + SLIPS) / len(prompts), MOST_SLIP)
    assert matches is not None
    return matches, log_odds


def _cuts(found: Survey, prompts: Sequence[str], matches: Matches) -> dict[int, Cut]:
    """By the index of their sounds."""
    is_word = np.bincount(matches.sound, matches.probability, len(found.sounds))
    bounds = np.searchsorted(matches.sound, np.arange(len(is_word) + 1))
    kept = np.flatnonzero(is_word > 1 - SURE).tolist()
    pairs = [
        (matches.prompt[own], matches.probability[own]) for own in (slice(*bounds[i : i + 2]) for i in kept)
    ]
    choices = [_choices(indexes, probabilities, prompts) for indexes, probabilities in pairs]
    in_doubt = _in_doubt(np.array([ranked[0][1] for ranked in choices]))
    cuts = {}
    for i, (indexes, probabilities), ranked, doubted in zip(kept, pairs, choices, in_doubt, strict=True):
        cut = Cut(found.sounds[i].start_s, found.sounds[i].end_s, prompt=int(indexes[probabilities.argmax()]))
        either = " or ".join(f"{word or 'no prompt'} ({chance:.0%})" for word, chance in ranked[:2])
        cuts[i] = replace(cut, note=f"perhaps {either}") if doubted else replace(cut, word=ranked[0][0])
    return cuts


def _choices(
    indexes: np.ndarray, probabilities: np.ndarray, prompts: Sequence[str]
) -> list[tuple[str, float]]:
    """The words that a sound may be, likeliest first, from its matches. The word "" stands for none."""
    chances = {"": max(1 - probabilities.sum(), 0.0)}
    for index, probability in zip(indexes, probabilities, strict=True):
        chances[prompts[index]] = chances.get(prompts[index], 0.0) + probability
    return sorted(chances.items(), key=lambda choice: -choice[1])


def _in_doubt(chances: np.ndarray) -> np.ndarray:
    """Which labels to withhold. A shift runs on, so doubt spreads to each side until a label is certain."""
    is_certain = chances >= CERTAIN
    stretch = np.cumsum(is_certain)
    return ~is_certain & np.isin(stretch, stretch[chances < SURE])


def _fit(log_odds: np.ndarray, *parts: Fit | None) -> Fit:
    return lambda sound, prompts: sum((part(sound, prompts) for part in parts if part), log_odds[sound])


def _length_fit(found: Survey, prompts: Sequence[str], is_word: np.ndarray, matches: Matches | None) -> Fit:
    """Long spellings take long to say. That is weak evidence, but over many words it places a skip."""
    lengths = found.traits[:, LOG_LENGTH]
    spellings = np.log([len(prompt.encode()) for prompt in prompts])  # bytes: a Chinese syllable takes three
    spellings -= spellings.mean()
    mean = np.average(lengths, weights=is_word + 1e-9)
    variance = np.average((lengths - mean) ** 2, weights=is_word + 1e-9)
    slope = USUAL_SLOPE
    if matches is not None:
        weighted = matches.probability * spellings[matches.prompt]
        products, squares = weighted @ (lengths[matches.sound] - mean), weighted @ spellings[matches.prompt]
        slope = max(products, 0) / (squares + 1)
    explained = slope**2 * spellings.var()
    expected, spread = mean + slope * spellings, np.sqrt(max(variance - explained, LEAST_LENGTH_SPREAD**2))
    overall = log_student(lengths - mean, np.sqrt(spread**2 + explained))
    return lambda sound, indexes: log_student(lengths[sound] - expected[indexes], spread) - overall[sound]


def _model_fit(heard: Sequence[Guess], known: Sequence[str], prompts: Sequence[str]) -> Fit | None:
    """How much likelier than chance the model finds each prompt. It has no view on words that it lacks."""
    if not known:
        return None
    column = {word: k for k, word in enumerate(known)}
    column_of_prompt = np.array([column.get(prompt, len(known)) for prompt in prompts])

    def fit(sound: int, indexes: np.ndarray) -> np.ndarray:
        words = heard[sound].words
        unlisted = MODEL_DOUBT + max(1 - sum(words.values()), 0)
        ratios = np.append(np.full(len(known), unlisted), 1.0)
        ratios[[column[word] for word in words]] += len(known) * np.array(list(words.values()))
        if words:
            presence = np.clip(heard[sound].presence, *PRESENCE_LIMITS)
            ratios[:-1] *= presence / (1 - presence)
        return np.log(ratios[column_of_prompt[indexes]])

    return fit


def slips(cuts: Sequence[Cut], prompts: int) -> tuple[list[int], list[Cut]]:
    """The prompts that were skipped, and the cuts that repeat one, wherever the labels around are sure."""
    skipped: list[int] = []
    repeated: list[Cut] = []
    for a, b in pairwise([Cut(0, 0, "start", prompt=-1), *cuts, Cut(0, 0, "end", prompt=prompts)]):
        if a.word and b.word:
            skipped += range(a.prompt + 1, b.prompt)
            repeated += [b] * (a.prompt == b.prompt)
    return skipped, repeated


def with_margins(cuts: Sequence[Cut], duration_s: float) -> list[Cut]:
    """The cuts with some background at each end, which training needs, as far as half way to the next."""
    middles = [(a.end_s + b.start_s) / 2 for a, b in pairwise(cuts)]
    return [
        replace(cut, start_s=max(cut.start_s - MARGIN_S, low), end_s=min(cut.end_s + MARGIN_S, high))
        for cut, low, high in zip(cuts, [0.0, *middles], [*middles, duration_s], strict=False)
    ]
