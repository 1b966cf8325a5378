"""The stages, and all that each one's result depends on."""

from collections.abc import Mapping
from typing import Literal, NamedTuple


class Stage(NamedTuple):
    help: str
    keys: tuple[str, ...] = ()  # what tells its jobs apart
    settings: tuple[str, ...] = ()  # sections and dotted keys; the files that dotted keys name are watched
    after: tuple[str, ...] = ()  # the stages whose results it reads
    # The part of the corpus that it reads. It is rerun only by a change to that part.
    #   shard: the audio of its shard. training audio: that of the utterances that any fold trains on.
    #   fold: the audio, words, speakers and lexicon that its fold trains on.
    reads: Literal["all", "shard", "training audio", "fold"] = "all"
    threaded: bool = True


STAGES = {
    "corpus": Stage("Read, check and split the corpus.", settings=("corpus", "seed"), threaded=False),
    "features": Stage(
        "Compute the features of one shard.",
        keys=("shard",),
        settings=("features", "features.encoder"),
        reads="shard",
    ),
    "copies": Stage(
        "Make the noisy training copies of one shard.",
        keys=("shard",),
        settings=("model.augment", "seed", "corpus.noise"),
        after=("features",),
        reads="training audio",
    ),
    "train": Stage(
        "Train one fold's maximum-likelihood model.",
        keys=("fold",),
        settings=("model", "seed"),
        after=("features",),
        reads="fold",
    ),
    "refine": Stage(
        "Refine one fold's model under one objective.",
        keys=("fold", "system"),
        settings=("refine.update", "refine.iterations", "seed", "corpus.junk"),
        after=("features", "train"),
        reads="fold",
    ),
    "adapt": Stage(
        "Train one fold's speaker-adaptive model.",
        keys=("fold",),
        settings=("model", "seed", "corpus.noise", "corpus.junk"),
        after=("features", "copies", "train"),
        reads="fold",
    ),
    "score": Stage(
        "Score one shard of a fold's test utterances against every word.",
        keys=("fold", "system", "adaptation", "shard"),
        settings=("shards",),
        after=("features", "refine", "adapt"),
    ),
    "correct": Stage(
        "Apply every correction at every vocabulary size to one system's scores.",
        keys=("system", "adaptation"),
        settings=("correction", "correction.priors", "report.sizes", "recommended.correction", "seed"),
        after=("score",),
        threaded=False,
    ),
    "hypotheses": Stage(
        "Write the recommended system's answers.",
        settings=("recommended", "correction.games", "correction.priors", "seed"),
        after=("score",),
        threaded=False,
    ),
    "model": Stage(
        "Write the recommended model.",
        settings=("recommended", "corpus.channel"),
        after=("refine", "adapt"),
        threaded=False,
    ),
    "suspects": Stage(
        "Rank the recordings that look mislabelled, cut short or empty.", after=("features", "train")
    ),
    "report": Stage(
        "Write the report.",
        settings=("seed", "corpus", "features", "model", "refine", "recommended", "correction", "report"),
        after=("correct", "suspects"),
        threaded=False,
    ),
}


def subcommand(stage: str) -> str:
    """The stage's name on the command line, where `correct` is the user command."""
    return "correct-tasks" if stage == "correct" else stage


def stage_of(rule: str) -> str:
    """The stage of one of the Snakefile's rules, such as train for train_fold."""
    return rule.partition("_")[0]


def job_name(stage: str, keys: Mapping[str, object]) -> str:
    """Such as refine.main.mmi."""
    return ".".join([stage, *(str(keys[key]) for key in STAGES[stage].keys)])
