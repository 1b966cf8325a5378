"""Make a profile of one speaker from a few recordings, with or without their words."""

import argparse
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from isoword.commands.labelled import CORPUS_OPTIONS, read_corpus, settings_for
from isoword.commands.model_options import add_word_arguments, with_word_files
from isoword.commands.recognize import recordings
from isoword.commands.shortcuts import add_settings, chosen_settings
from isoword.errors import IsowordError, naming

if TYPE_CHECKING:
    from isoword.api.recognizer import Recognizer
    from isoword.corpus.manifest import Utterance
    from isoword.decoding.profile import Profile

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a run's OUT/model")
    add(
        "audio",
        nargs="+",
        metavar="AUDIO_OR_CORPUS",
        help="recordings of one word each, or folders of them; or one corpus, which gives their words too",
    )
    add("--out", dest="profile", type=Path, required=True, metavar="PROFILE", help="the file to write")
    add("--speaker", metavar="NAME", help="whom to take from a corpus of several speakers")
    add("--unlabelled", action="store_true", help="don't use the corpus's words")
    add_word_arguments(parser)
    add_settings(parser, only=CORPUS_OPTIONS)


def run(args: argparse.Namespace) -> None:
    from isoword.api.recognizer import load
    from isoword.corpus.findings import count
    from isoword.decoding.profile import check_replaceable

    check_replaceable(args.profile)
    recognizer = with_word_files(load(args.model), args.words, args.lexicon)
    corpora = [name for name in args.audio if _is_corpus(Path(name), recognizer, args)]
    if corpora and len(args.audio) > 1:
        raise IsowordError(f"{corpora[0]} is a corpus; give one corpus alone, or only recordings")
    if corpora:
        profile = _from_corpus(corpora[0], recognizer, args)
    elif args.speaker:
        raise IsowordError("--speaker chooses from a corpus, and plain recordings name no speakers")
    else:
        profile = recognizer.enroll([file for name in args.audio for file in recordings(name)])
    profile.save(args.profile)

    made_from = count(profile.utterances, "utterance")
    logger.info("Wrote %s, from %s, %d of them labelled.", args.profile, made_from, profile.labelled)
    if profile.weight < 1:
        logger.warning("So few different words say little of a voice; about 20 varied ones do much better.")


def _is_corpus(path: Path, recognizer: "Recognizer", args: argparse.Namespace) -> bool:
    """A listing, or a folder that has one, or whose recordings lie in folders named after words."""
    from isoword.corpus.sources import file_names, is_audio
    from isoword.corpus.words import in_spelling_of

    if not path.is_dir():
        return not is_audio(path.name)
    names = [Path(name) for name in file_names(path)]
    if any(name.name in ("wav.scp", "feats.scp") for name in names):
        return True
    if any(name.suffix.lower() in (".textgrid", ".eaf") for name in names):
        return True
    if chosen_settings(args).get("corpus.pattern"):
        return True
    folders = {name.parent.name for name in names if is_audio(name.name)} - {""}
    words = set(in_spelling_of(recognizer.vocabulary, folders)).intersection(recognizer.vocabulary)
    return len(words) > 1 and not args.unlabelled


def _from_corpus(path: str, recognizer: "Recognizer", args: argparse.Namespace) -> "Profile":
    from isoword.corpus.audio import read_utterances
    from isoword.corpus.frames import read_frames
    from isoword.decoding.enrolment import check_count

    args.corpus, rate = path, recognizer.sample_rate
    config = settings_for(args, recognizer.model, defaults={})
    corpus = read_corpus(config, recognizer.model, role="")
    for problem in corpus.skipped:
        logger.warning("Left out: %s", problem)
    with naming(path):
        utterances = _of_one_speaker(corpus.utterances, args.speaker)
        check_count(len(utterances))
        if rate:
            audio = list(read_utterances(utterances, sample_rate=rate, channel=config["corpus"]["channel"]))
        else:
            audio = [read_frames(utterance) for utterance in utterances]
        return recognizer.enroll(audio, None if args.unlabelled else [u.word for u in utterances])


def _of_one_speaker(utterances: "list[Utterance]", speaker: str | None) -> "list[Utterance]":
    from isoword.corpus.findings import some

    speakers = sorted({utterance.speaker for utterance in utterances} - {""})
    listed = some(speakers, separator=", ") or "unknown"
    if speaker is None:
        if len(speakers) > 1:
            raise IsowordError(f"a profile is of one speaker; choose with --speaker among {listed}")
        return utterances
    if speaker not in speakers:
        raise IsowordError(f"has no speaker {speaker!r}; its speakers are {listed}")
    return [utterance for utterance in utterances if utterance.speaker == speaker]
