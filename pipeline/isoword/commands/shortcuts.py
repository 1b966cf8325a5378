"""The options that stand for settings, which several commands share."""

import argparse
from collections.abc import Collection

from isoword.errors import IsowordError

# Each option that stands for a setting: the setting, the name of its value (None for a switch), its help.
SHORTCUTS = {
    "--train": ("corpus.train", "CORPUS", "to train on: a Kaldi directory, a folder of audio or a table"),
    "--test": ("corpus.test", "CORPUS", "to test on; without it, --train only makes the model"),
    "--corpus": ("corpus.data", "CORPUS", "to be split by speaker, in place of --train and --test"),
    "--lexicon": (
        "corpus.lexicon",
        "FILE",
        "pronunciations, or 'letters' for spellings; else whole-word models",
    ),
    "--words": ("corpus.words", "FILE", "the closed list of words that the test chooses among"),
    "--tier": ("corpus.tier", "NAME", "the tier that holds the words, in TextGrids and ELAN files"),
    "--noise": ("corpus.noise", "PATH", "your own noise recordings, for the noisy training copies"),
    "--junk": ("corpus.junk", "DIR", "recordings that are no word of the vocabulary"),
    "--encoder": (
        "features.encoder",
        "NAME",
        "whisper-tiny, whisper-base, whisper-small, a hub name or a folder",
    ),
    "--pattern": ("corpus.pattern", "TEXT", "how files are named, such as '{word}_{speaker}_{take}.wav'"),
    "--skip-bad": ("corpus.skip_bad", None, "leave out utterances with problems, and list them"),
    "--allow-commands": ("corpus.allow_commands", None, "run the '... |' commands in wav.scp"),
    "--out": ("out", "OUT", "the folder for results (default: out)"),
}


def add_settings(parser: argparse.ArgumentParser, *, section: str = "", only: Collection[str] = ()) -> None:
    """Add --set, and the shortcuts of the settings in `section`, or `only` those with these names."""
    for option, (key, value, text) in SHORTCUTS.items():
        if key.startswith(section) and (option in only or not only):
            kind: dict = {"metavar": value} if value else {"action": "store_const", "const": True}
            parser.add_argument(option, dest=key, help=text, **kind)
    parser.add_argument(
        "--set",
        action="extend",
        nargs="+",
        default=[],
        metavar="KEY=VALUE",
        help="change settings, such as model.gaussians=8",
    )


def chosen_settings(args: argparse.Namespace) -> dict[str, object]:
    chosen = {key: value for key, *_ in SHORTCUTS.values() if (value := getattr(args, key, None)) is not None}
    for assignment in args.set:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise IsowordError(f"--set takes KEY=VALUE, such as model.gaussians=8, not {assignment!r}")
        chosen[key.strip()] = value
    return chosen
