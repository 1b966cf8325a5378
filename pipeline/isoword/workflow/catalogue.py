"""The stages, and the settings that each one's result depends on."""

from typing import NamedTuple


class Stage(NamedTuple):
    help: str
    keys: tuple[str, ...]  # what tells its jobs apart
    settings: tuple[str, ...]  # sections and dotted keys; it also reruns after any stage that it reads
    threaded: bool = True


STAGES = {
    "corpus": Stage("Read, check and split the corpus.", (), ("corpus", "seed"), threaded=False),
    "features": Stage(
        "Compute the features of one shard.",
        ("shard",),
        ("features", "shards", "corpus.channel", "corpus.kaldi_features"),
    ),
    "train": Stage("Train one fold's maximum-likelihood model.", ("fold",), ("model", "seed")),
    "refine": Stage(
        "Refine one fold's model under one objective.",
        ("fold", "system"),
        ("refine.update", "refine.iterations"),
    ),
    "adapt": Stage("Train one fold's speaker-adaptive model.", ("fold",), ("model", "seed")),
    "score": Stage(
        "Score one shard of a fold's test utterances against every word.",
        ("fold", "system", "adaptation", "shard"),
        ("shards",),
    ),
    "correct": Stage(
        "Apply every correction at every vocabulary size to one system's scores.",
        ("system", "adaptation"),
        ("correction", "report.sizes", "recommended.correction", "seed"),
        threaded=False,
    ),
    "hypotheses": Stage(
        "Write the recommended system's answers.",
        (),
        ("recommended", "correction.games", "correction.priors", "seed"),
        threaded=False,
    ),
    "model": Stage("Write the recommended model.", (), ("recommended", "corpus.channel"), threaded=False),
    "report": Stage(
        "Write the report.",
        (),
        ("seed", "corpus", "features", "model", "refine", "recommended", "correction", "report"),
        threaded=False,
    ),
}


def subcommand(stage: str) -> str:
    """The stage's name on the command line, where `correct` is the user command."""
    return "correct-tasks" if stage == "correct" else stage


def stage_of(rule: str) -> str:
    """The stage of one of the Snakefile's rules, such as train for train_fold."""
    return rule.partition("_")[0]
