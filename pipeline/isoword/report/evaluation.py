"""Testing a stored model on a labelled corpus, by the steps that a run's stages take."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
import yaml

from isoword.alignment.aligner import speaker_batches
from isoword.corpus.manifest import Corpus
from isoword.corpus.priors import read_priors
from isoword.decoding.decoder import Decoder
from isoword.decoding.scores import Scores
from isoword.decoding.scoring import Adaptation, score_clips
from isoword.features.extraction import corpus_clips
from isoword.model.model import Model
from isoword.model.storage import summary_of
from isoword.outputs import Outputs, conditions
from isoword.report.comparison import EVALUATION_SETTINGS
from isoword.report.hypotheses import write_hypotheses
from isoword.report.protocol import evaluate
from isoword.report.results import Results
from isoword.report.screening import find_suspects
from isoword.report.suspects import Suspects
from isoword.report.systems import System
from isoword.report.writing import write_report
from isoword.settings import Config

EVALUATION_FILES = ("hypotheses.tsv", "hypotheses.txt", "report/index.html", EVALUATION_SETTINGS)
"""Some of them: enough to find a folder that is in use before the work starts."""

ByUtterance = TypeVar("ByUtterance", Scores, Suspects)


def evaluate_model(model: Model, corpus: Corpus, config: Config, *, path: Path) -> Results:
    """Test every utterance of `corpus`, choosing among `corpus.choices`. The model came from `path`."""
    words, priors_file = corpus.choices, config["correction"]["priors"]
    priors = read_priors(priors_file, words) if priors_file else None
    decoder = Decoder(model, model.pronunciations(words))
    rivals = sorted({*words, *corpus.vocabulary})

    scores: dict[System, list[Scores]] = {System(*pair): [] for pair in conditions(config)}
    suspects = []
    batches = speaker_batches([utterance.speaker for utterance in corpus.utterances])
    for rows in batches:
        utterances = [corpus.utterances[u] for u in rows]
        ids, speakers = [u.id for u in utterances], [u.speaker for u in utterances]
        channel = config["corpus"]["channel"]
        clips = list(
            corpus_clips(utterances, model.front_ends, sample_rate=corpus.sample_rate, channel=channel)
        )
        for system, parts in scores.items():
            adaptation = cast(Adaptation, system.adaptation)
            parts.append(
                score_clips(decoder, clips, words=words, ids=ids, speakers=speakers, adaptation=adaptation)
            )
        suspects.append(find_suspects(model, utterances, clips, words=rivals))

    order = np.argsort(np.concatenate(batches))
    outcomes = {
        system: evaluate(corpus, config, system, [_joined(scores.pop(system), order)], priors=priors)
        for system in list(scores)
    }
    summaries = {str(config["recommended"]["system"]): [summary_of(model)]}
    return Results(corpus, config, outcomes, summaries, _joined(suspects, order), lambda _: model, path)


def _joined(parts: Sequence[ByUtterance], order: np.ndarray) -> ByUtterance:
    """The batches as one, with its rows in `order`. Every array but `words` has a row for each utterance."""
    joined = {
        name: first if name == "words" else np.concatenate([getattr(part, name) for part in parts])[order]
        for name, first in vars(parts[0]).items()
    }
    return type(parts[0])(**joined)


def write_evaluation(results: Results, folder: Path) -> None:
    """The hypotheses and the report, and what `isoword compare` needs, each where a run keeps it."""
    outputs = Outputs(folder)
    write_hypotheses(((trial.utterance.id, *trial[1:]) for trial in results.trials()), outputs)
    write_report(results, outputs.report)
    results.corpus.save(outputs.corpus)
    results.outcomes[results.single].save(outputs.outcomes(results.single.model, "single"))
    settings = yaml.safe_dump(results.settings, sort_keys=False, allow_unicode=True)
    (folder / EVALUATION_SETTINGS).write_text(settings, encoding="utf-8")
