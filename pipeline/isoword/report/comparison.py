"""Several runs or evaluations of the same utterances, side by side."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from isoword.corpus.findings import some
from isoword.corpus.manifest import Corpus, Utterance
from isoword.corpus.text import word_key
from isoword.errors import IsowordError
from isoword.features.speech import number_speakers
from isoword.outputs import Outputs
from isoword.report.columns import in_columns
from isoword.report.hypotheses import read_hypotheses
from isoword.report.outcomes import Outcomes, tested
from isoword.report.statistics import compare, error_rate

EVALUATION_SETTINGS = "evaluation.yaml"  # in an evaluation's folder, where a run's has config.yaml
DURATION_TOLERANCE_S = 0.05  # ready-made frames of a recording are about one window shorter than it
NO_EFFECT = ("out", "report.", "correction.biases", "correction.betas", "correction.iterations")
"""How the keys of settings start that change no answer of the recommended system."""
HEADINGS = (
    "Folder",
    "Words",
    "Errors",
    "Error %",
    "95% interval",
    "Mended",
    "Broken",
    "p, utterances",
    "p, speakers",
)


class Experiment(NamedTuple):
    folder: Path
    settings: dict[str, Any]  # by dotted key
    words: int  # that its answers were chosen among
    utterances: list[Utterance]
    wrong: np.ndarray  # (utterances,)
    synthetic: bool


def read_experiment(folder: Path, *, alone: bool) -> Experiment:
    """The recommended system's errors, or with `alone` those of each utterance recognised alone."""
    outputs = Outputs(folder)
    settings_file = outputs.config if outputs.config.is_file() else folder / EVALUATION_SETTINGS
    for path in (settings_file, outputs.corpus, outputs.hypotheses):
        if not path.is_file():
            raise IsowordError(
                f"{folder} is not the --out folder of an evaluation, or of a finished run with a test set: "
                f"it has no {(outputs.config if path == settings_file else path).relative_to(folder)}"
            )
    try:
        settings = _flattened(yaml.safe_load(settings_file.read_bytes()))
        system, corpus = settings["recommended.system"], Corpus.load(outputs.corpus)
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError):
        raise IsowordError(f"{settings_file} or {outputs.corpus} is not as isoword wrote it") from None
    utterances, truth = tested(corpus)
    if alone:
        wrong = _labels_alone(outputs.outcomes(system, "single"), corpus) != truth
    else:
        heard = read_hypotheses(outputs.hypotheses)
        if heard.keys() != {utterance.id for utterance in utterances}:
            raise IsowordError(f"{outputs.hypotheses} isn't of this folder's test set; finish the run first")
        wrong = np.array([heard[utterance.id] != utterance.word for utterance in utterances])
    # Runs from before there was a setting for the list chose among their test words.
    words = corpus.choices if "corpus.words" in settings else {utterance.word for utterance in utterances}
    return Experiment(folder, settings, len(words), utterances, wrong, corpus.synthetic)


def _labels_alone(path: Path, corpus: Corpus) -> np.ndarray:
    shape = len(corpus.choices), sum(len(fold.test) for fold in corpus.folds)
    if path.is_file():
        outcomes = Outcomes.load(path)
        if (outcomes.sizes[-1], outcomes.labels.shape[-1]) == shape:
            return outcomes.labels[0, -1]
    raise IsowordError(f"{path} is missing or out of date; --alone needs a run that went on to its report")


def _flattened(settings: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        flat |= {f"{key}.{name}": x for name, x in value.items()} if isinstance(value, dict) else {key: value}
    return flat


def comparison_table(experiments: Sequence[Experiment], *, alone: bool) -> str:
    """A row for each experiment, with paired tests against the first."""
    first = experiments[0]
    for other in experiments[1:]:
        _require_same_utterances(first, other)
    speakers = max(([u.speaker for u in one.utterances] for one in experiments), key=lambda s: -s.count(""))
    groups = number_speakers(speakers)

    rows: list[Sequence[str]] = [HEADINGS]
    for n, one in enumerate(experiments):
        rate, test = error_rate(one.wrong, groups), compare(first.wrong, one.wrong, groups)
        errors = [f"{rate.errors:,}", f"{rate.percent:.2f}", f"{rate.low:.2f}-{rate.high:.2f}"]
        tests = [f"{test.mended:,}", f"{test.broken:,}", _p(test.p_utterances), _p(test.p_speakers)]
        rows.append([str(one.folder), f"{one.words:,}", *errors, *(tests if n else [""] * len(tests))])
    settings = ["Settings that differ", *_differences(experiments)]
    table = [f"{line}   {text}".rstrip() for line, text in zip(in_columns(rows), settings, strict=True)]

    speech = " of synthetic speech" if first.synthetic else ""
    system = "each utterance alone" if alone else "the recommended system"
    title = f"Errors on {len(first.wrong):,} test utterances{speech}, with {system}"
    note = f"Mended utterances are wrong only in {first.folder}, and broken ones only in the row's folder."
    return "\n".join([title, "", *table, "", note])


def _p(value: float | None) -> str:
    if value is None:
        return "-"
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def _differences(experiments: Sequence[Experiment]) -> list[str]:
    """Each experiment's values of the settings that differ. Only runs have the settings of training."""
    keys = dict.fromkeys(key for one in experiments for key in one.settings if not key.startswith(NO_EFFECT))
    values = {key: {str(one.settings[key]) for one in experiments if key in one.settings} for key in keys}
    shown = [key for key in keys if len(values[key]) > 1]
    if "stored_model" not in shown and not all("stored_model" in one.settings for one in experiments):
        shown.append("stored_model")
    return [
        " ".join(f"{key}={_as_typed(one.settings[key])}" for key in shown if key in one.settings)
        for one in experiments
    ]


def _as_typed(value: object) -> str:
    """As --set takes it."""
    if isinstance(value, list):
        return f"[{','.join(map(str, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    return "null" if value is None else str(value)


def _require_same_utterances(first: Experiment, other: Experiment) -> None:
    """The audio may differ, as in a noisy copy of a test set, but no id, word or length may."""
    lead = f"{first.folder} and {other.folder} have different test sets, so their errors don't compare"
    ids = [{utterance.id for utterance in one.utterances} for one in (first, other)]
    if unshared := sorted(ids[0] ^ ids[1]):
        sizes = f"they have {len(ids[0]):,} and {len(ids[1]):,} utterances"
        raise IsowordError(f"{lead}: {sizes}, and only one has {some(unshared, separator=', ')}")
    for a, b in zip(first.utterances, other.utterances, strict=True):
        if word_key(a.word) != word_key(b.word):
            raise IsowordError(f"{lead}: {a.id} is labelled {a.word!r} in one and {b.word!r} in the other")
        if abs(a.duration_s - b.duration_s) > DURATION_TOLERANCE_S:
            raise IsowordError(
                f"{lead}: {a.id} lasts {a.duration_s:.2f} s in one and {b.duration_s:.2f} s in the other"
            )
