"""Write a run's MFCCs as a Kaldi archive, with its feats.scp."""

import argparse
from pathlib import Path

from isoword.errors import IsowordError
from isoword.files import replacing
from isoword.outputs import Outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT", help="the folder of a run")
    parser.add_argument("folder", type=Path, metavar="DIR", help="receives feats.ark and feats.scp")


def run(args: argparse.Namespace) -> None:
    import kaldiio

    from isoword.config import load_config
    from isoword.corpus.manifest import Corpus, kaldi_id
    from isoword.stages.inputs import stored_frames

    outputs, ark, scp = Outputs(args.out), args.folder.absolute() / "feats.ark", args.folder / "feats.scp"
    if not outputs.features(0).exists():
        raise IsowordError(f"{args.out} holds no features; make them with: isoword run ... --until features")
    if ark.exists() or scp.exists():
        raise IsowordError(
            f"{args.folder} has a feats.ark or feats.scp already; move it, or choose another folder"
        )
    store, lines = stored_frames(outputs, load_config(outputs.config), "mfcc"), []
    with replacing(ark) as partial, partial.open("wb") as file:
        for utterance, frames in zip(Corpus.load(outputs.corpus).utterances, store, strict=True):
            key = kaldi_id(utterance.id)
            lines.append(f"{key} {ark}:{file.tell() + len(key.encode()) + 1}\n")
            kaldiio.save_ark(file, {key: frames})
    with replacing(scp) as partial:
        partial.write_text("".join(sorted(lines)), encoding="utf-8")
