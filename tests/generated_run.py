"""A run's files up to the scores, made from random numbers."""

import json
import zipfile

import numpy as np

from isoword.config import load_config
from isoword.corpus.manifest import Corpus, Fold, Utterance
from isoword.decoding.scores import Scores
from isoword.outputs import Outputs, conditions
from isoword.report.suspects import Suspects
from isoword.stages import correct, report

QUICK = {"refine.systems": ["mle", "mmi"], "correction.games": 50}


def write_scores(out, words, *, speakers=6, takes=3, folds=1, margin=20.0, overrides=None, **corpus_fields):
    """Each speaker says each word `takes` times, and leans towards some words. Later systems are better."""
    config = load_config(overrides={"out": str(out), **QUICK, **(overrides or {})})
    outputs = Outputs(out)
    rng = np.random.default_rng(0)
    words = sorted(words)
    names = [f"s{n}" for n in range(speakers)] if isinstance(speakers, int) else speakers
    who, said, _ = np.indices((len(names), len(words), takes)).reshape(3, -1)
    utterances = [
        Utterance(f"u{n:06}", words[w], names[s], str(out / "audio.wav"), duration_s=1.0)
        for n, (s, w) in enumerate(zip(who, said, strict=True))
    ]
    tests = [np.flatnonzero(who % folds == k) for k in range(folds)]
    split = [
        Fold(f"f{k}", np.flatnonzero(who % folds != k).tolist(), tests[k].tolist()) for k in range(folds)
    ]
    corpus = Corpus(utterances, split, 8000, **corpus_fields)
    corpus.save(outputs.corpus)
    evidence = np.linspace(-100, 10, len(said))
    Suspects(evidence, np.arange(len(said)) % 3, np.array(words)[said - 1]).save(outputs.suspects)

    choices = np.array(corpus.choices)
    is_said = np.array(words)[said, None] == choices
    noise = 6 * rng.standard_normal(is_said.shape, dtype=np.float32) - 3000
    noise += 5 * rng.standard_normal((len(names), len(choices)), dtype=np.float32)[who]
    ids, spoken_by = np.array([u.id for u in utterances]), np.array(names)[who]
    for n, (system, adaptation) in enumerate(conditions(config)):
        loglik = noise + 2 * rng.standard_normal(noise.shape, dtype=np.float32)
        loglik[is_said] += margin + (0 if adaptation == "single" else n)
        for fold, test in zip(split, tests, strict=True):
            write_summary(outputs.base(fold.name), ["monophone"] * 4 + ["tied"] * 3)
            write_summary(outputs.system(fold.name, system), [system] * 4, errors=system != "sat")
            for shard in range(config["shards"]):
                rows = test[shard :: config["shards"]]
                scale = np.full(len(rows), 0.3, dtype=np.float32)
                presence = np.linspace(0.5, 1, len(said), dtype=np.float32)[rows]
                scores = Scores(loglik[rows], ids[rows], choices, spoken_by[rows], scale, presence)
                scores.save(outputs.scores(fold.name, system, adaptation, shard))
    return outputs, config


def write_summary(path, phases, *, errors=False, unused=()):
    steps = [
        {"phase": phase, "objective": -50 - 9 / n}
        | ({"errors": 40 // n, "utterances": 500} if errors else {})
        for n, phase in enumerate(phases, 1)
    ]
    summary = {"states": 80, "gaussians": 320, "members": 1, "steps": steps, "unused": list(unused)}
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("summary.json", json.dumps(summary))


def finish(outputs, config):
    """Run the stages that follow scoring."""
    for system, adaptation in conditions(config):
        correct.run(outputs, config, system=system, adaptation=adaptation)
    report.run(outputs, config)
    return outputs.report
