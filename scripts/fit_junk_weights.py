"""Fit the tables of training/junk_weights.py to the files that junk_trial.py wrote, and print them.

    python scripts/fit_junk_weights.py TRIAL.npz ...

Do it again when the recipe or a measure changes. docs/confidence.md names the trials.
"""

import sys
from collections.abc import Mapping

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from isoword.model.verifier import FITS, MEASURES

Trial = Mapping[str, np.ndarray]  # (sounds, measures) for each sort of sound

OTHER_WORD, TALK, NOISE, SEVERAL, WORD = range(5)
# Each sort's kind, and its share. Words make up half of a trial, and junk the other half.
SORTS = {
    "words": (WORD, 0.9),
    "noisy words": (WORD, 0.1),
    "other words": (OTHER_WORD, 0.18),
    "foreign words": (OTHER_WORD, 0.18),
    "talk": (TALK, 0.18),
    "talk between pauses": (TALK, 0.08),
    "noise": (NOISE, 0.13),
    "noise between pauses": (NOISE, 0.13),
    "coloured noise": (NOISE, 0.05),
    "several words": (SEVERAL, 0.07),
}
PENALTY = 0.002  # on the squares of the standardised weights
KIND_SHARE = 0.2  # of the loss is for naming the kind of junk; the rest is for telling junk from words
# A likelihood of MFCCs depends too much on the corpus, and "over junk" is fitted to the user's own junk.
UNUSED = ("linear likelihood", "network likelihood", "over junk")
# These may speak only for one side, whatever the trials say, so that no strange sound gains by being strange.
FOR_WORD = (*FITS, "lead")
FOR_JUNK = ("loud_outside", "energy_outside", "pause", "held", "rushed", "drift")


def stacked(trials: list[Trial]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every sound's measures, kind and weight. The weights add up to 1."""
    measures, kinds, weights = [], [], []
    for trial in trials:
        junk_share = sum(SORTS[sort][1] for sort in trial if SORTS[sort][0] != WORD)
        for sort, table in trial.items():
            kind, share = SORTS[sort]
            measures.append(table)
            kinds += [kind] * len(table)
            weights += [share / (1 if kind == WORD else junk_share) / len(table)] * len(table)
    return np.vstack(measures), np.array(kinds), np.array(weights) / np.sum(weights)


def fit(trials: list[Trial], used: list[str]) -> np.ndarray:
    """(kinds of junk, used measures + 1)."""
    measures, kinds, weights = stacked(trials)
    measures = measures[:, [MEASURES.index(name) for name in used]]
    deviation = np.append(measures[kinds == WORD].std(axis=0), 1)
    inputs = np.column_stack([measures, np.ones(len(kinds))]) / deviation
    is_kind = np.eye(WORD + 1, dtype=bool)[kinds]
    is_side = (np.arange(WORD + 1) == WORD) == (kinds == WORD)[:, None]  # the word, or all kinds of junk
    is_penalised = np.arange(len(deviation)) < len(used)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        table = flat.reshape(WORD, -1)
        log_odds = np.column_stack([inputs @ table.T, np.zeros(len(inputs))])
        losses, gradient = logsumexp(log_odds, axis=1), softmax(log_odds, axis=1)
        for share, is_right in ((KIND_SHARE, is_kind), (1 - KIND_SHARE, is_side)):
            right = np.where(is_right, log_odds, -np.inf)
            losses -= share * logsumexp(right, axis=1)
            gradient -= share * softmax(right, axis=1)
        penalised = table * is_penalised
        by_table = (weights[:, None] * gradient[:, :WORD]).T @ inputs + 2 * PENALTY * penalised
        return weights @ losses + PENALTY * np.sum(penalised**2), by_table.ravel()

    signs = [(0 if name in FOR_JUNK else None, 0 if name in FOR_WORD else None) for name in used]
    bounds = [*signs, (None, None)] * WORD
    found = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, method="L-BFGS-B")
    return found.x.reshape(WORD, -1) / deviation


def trial_of(path: str, recipe: str) -> Trial:
    with np.load(path) as file:
        return {sort: file[key] for sort in SORTS if (key := f"{recipe}/{sort}") in file and len(file[key])}


def main() -> None:
    for recipe, title in {"default": "WEIGHTS", "encoder": "WEIGHTS_WITH_ENCODER"}.items():
        used = [name for name in MEASURES if name not in UNUSED]
        if recipe == "default":
            used = [name for name in used if not name.startswith("encoder")]
        table = fit([trial_of(path, recipe) for path in sys.argv[1:]], used).round(1) + 0.0  # no -0.0
        print(f"\n{title} = {{")
        for name, column in zip([*used, "constant"], table.T, strict=True):
            if column.any():
                print(f'    "{name}": {tuple(column.tolist())},')
        print("}")


if __name__ == "__main__":
    main()
