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

    from isoword.corpus.manifest import Corpus, kaldi_id
    from isoword.features.pitch import PITCH_COLUMNS
    from isoword.stages.inputs import stored_frames

    outputs, ark, scp = Outputs(args.out), args.folder.absolute() / "feats.ark", args.folder / "feats.scp"
    if not outputs.features(0).exists():
        raise IsowordError(f"{args.out} holds no features; make them with: isoword run ... --until features")
    if ark.exists() or scp.exists():
        raise IsowordError(
            f"{args.folder} has a feats.ark or feats.scp already; move it, or choose another folder"
        )
    corpus, lines = Corpus.load(outputs.corpus), []
    stored = stored_frames(outputs, "given" if corpus.has_frames else "mfcc", corpus.utterances)
    if not corpus.has_frames:
        stored = [frames[:, :-PITCH_COLUMNS] for frames in stored]
    with replacing(ark) as partial, partial.open("wb") as file:
        for utterance, frames in zip(corpus.utterances, stored, strict=True):
            key = kaldi_id(utterance.id)
            lines.append(f"{key} {ark}:{file.tell() + len(key.encode()) + 1}\n")
            kaldiio.save_ark(file, {key: frames})
    with replacing(scp) as partial:
        partial.write_text("".join(sorted(lines)), encoding="utf-8")
