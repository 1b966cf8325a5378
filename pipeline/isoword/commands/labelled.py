"""What `evaluate` and `align` share: a stored model, and a labelled corpus read to suit it."""

import argparse
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from isoword.commands.shortcuts import add_settings, chosen_settings
from isoword.errors import IsowordError

if TYPE_CHECKING:
    from isoword.corpus.manifest import Corpus
    from isoword.model.model import Model
    from isoword.settings import Config

CORPUS_OPTIONS = ("--pattern", "--tier", "--skip-bad", "--allow-commands")
READING = (
    "pattern", "ignore", "tier", "audio_folder", "test_list", "exclude_list", "channel", "kaldi_features",
    "allow_commands", "skip_bad", "synthetic",
)  # fmt: skip
"""The settings under `corpus` that say how to read one."""


def add_model_and_corpus(parser: argparse.ArgumentParser, *, more_options: Collection[str] = ()) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a run's OUT/model")
    add("corpus", metavar="CORPUS", help="labelled recordings, in any layout that a run reads")
    add("--out", dest="folder", type=Path, required=True, metavar="DIR", help="the folder for results")
    add("--lexicon", type=Path, metavar="FILE", help="pronunciations for words that the model lacks")
    add("--cores", type=int, default=1, metavar="N", help="(default: 1)")
    add_settings(parser, only=[*CORPUS_OPTIONS, *more_options])


def settings_for(
    args: argparse.Namespace, model: "Model", *, defaults: Mapping[str, object], allowed: Collection[str] = ()
) -> "Config":
    """The user's settings over `defaults` and the model's. `allowed` has further keys, and sections."""
    from isoword.config import load_config

    chosen = chosen_settings(args)
    from_model = {"corpus.sample_rate": model.clock.sample_rate or "auto", "corpus.channel": model.channel}
    config = load_config(None, {**from_model, **defaults, **chosen, "corpus.data": args.corpus})
    keys = {*allowed, *(f"corpus.{name}" for name in READING)}
    for key in chosen:
        if key not in keys and key.partition(".")[0] not in keys:
            raise IsowordError(f"this command doesn't use {key}: it trains nothing. Give it to isoword run.")
    config["corpus"]["test"], config["corpus"]["data"] = config["corpus"]["data"], None
    return config


def read_corpus(config: "Config", model: "Model", *, role: Literal["", "test"]) -> "Corpus":
    """With its words spelled as the model spells them."""
    from isoword.corpus.frames import read_frames
    from isoword.corpus.prepare import read_whole

    path = str(config["corpus"]["test"])
    corpus = read_whole(path, config["corpus"], spellings=model.vocabulary, role=role)
    if model.clock.sample_rate and corpus.has_frames:
        raise IsowordError(f"{path} holds ready-made frames, and this model was trained on audio")
    if not model.clock.sample_rate:
        width = model.clock.dimensions
        if not corpus.has_frames or read_frames(corpus.utterances[0]).shape[1] != width:
            raise IsowordError(
                f"this model was trained on ready-made frames of {width} dimensions, and {path} doesn't give "
                "such frames; for Kaldi's feats.scp, add --set corpus.kaldi_features=true"
            )
    corpus.lexicon, corpus.spelled = model.lexicon, model.spelled
    return corpus
