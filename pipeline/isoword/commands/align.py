"""Find the times of each labelled word and its phones, and write them as CTM files and TextGrids."""

import argparse
import logging
from typing import TYPE_CHECKING

from isoword.commands.labelled import add_model_and_corpus, read_corpus, settings_for
from isoword.commands.model_options import naming
from isoword.errors import IsowordError

if TYPE_CHECKING:
    from isoword.alignment.aligner import Alignment
    from isoword.corpus.manifest import Corpus
    from isoword.model.model import Model
    from isoword.settings import CorpusSettings

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_and_corpus(parser)


def run(args: argparse.Namespace) -> None:
    from isoword.alignment.label_files import CTM_FILES, file_names, recording_names, write_label_files
    from isoword.corpus.findings import count, some
    from isoword.model.storage import load_model
    from isoword.parallel import using_threads
    from isoword.publishing import publishing

    model = load_model(args.model)
    config = settings_for(args, model, defaults={})
    corpus = read_corpus(config, model, role="")
    if args.lexicon:
        model = _with_lexicon(model, corpus, args)
    _leave_out_unknown_words(model, corpus, config["corpus"])
    for problem in corpus.skipped:
        logger.warning("Skipped: %s", problem)

    names = recording_names(corpus.utterances)
    with publishing(args.folder, command="align", expected=file_names(names)) as draft:
        with using_threads(max(args.cores, 1)):
            alignments = _align_corpus(model, corpus, config["corpus"])
        write_label_files(draft, corpus, alignments, names)

    failed = [u.id for u, alignment in zip(corpus.utterances, alignments, strict=True) if alignment is None]
    if failed:
        logger.warning(
            "No times for %s, silent or too short for the word: %s",
            count(len(failed), "utterance"),
            some(failed, separator=", "),
        )
    done, grids = count(len(alignments) - len(failed), "utterance"), count(len(names), "TextGrid")
    print(f"Aligned {done}. {args.folder} has {', '.join(CTM_FILES.values())} and {grids}.")


def _with_lexicon(model: "Model", corpus: "Corpus", args: argparse.Namespace) -> "Model":
    """The model with the pronunciations that --lexicon gives for the corpus's words."""
    from isoword.api.vocabulary import own_phones, with_vocabulary
    from isoword.corpus.lexicon import pronounce, read_lexicon

    given = read_lexicon(args.lexicon, phrases=corpus.vocabulary, phones=own_phones(model))
    with naming(args.lexicon):
        return with_vocabulary(model, list(pronounce(corpus.vocabulary, given)) or model.vocabulary, given)


def _leave_out_unknown_words(model: "Model", corpus: "Corpus", settings: "CorpusSettings") -> None:
    """Refuses words that the model can't build, unless they may be skipped."""
    from isoword.corpus.findings import some

    words = corpus.vocabulary
    unknown = {word for word, ways in zip(words, model.pronunciations(words), strict=True) if not ways}
    if not unknown:
        return
    first_said = {u.word: u.id for u in reversed(corpus.utterances) if u.word in unknown}
    cases = some([f"{word!r} in {first_said[word]}" for word in sorted(unknown)], separator=", ")
    cause = "its lexicon lacks them" if model.lexicon else "it is of whole words, and was not trained on them"
    problem = f"{settings['test']}: the model can't build some words, since {cause}: {cases}"
    corpus.utterances = [u for u in corpus.utterances if u.word not in unknown]
    if not (settings["skip_bad"] and corpus.utterances):
        advice = "Give their phones with --lexicon, or leave" if model.lexicon else "Leave"
        raise IsowordError(f"{problem}\n{advice} them out with --skip-bad." if corpus.utterances else problem)
    corpus.skipped.append(problem)


def _align_corpus(model: "Model", corpus: "Corpus", settings: "CorpusSettings") -> "list[Alignment | None]":
    """Some speakers at a time, so that only their frames are in memory."""
    from isoword.alignment.aligner import align, speaker_batches
    from isoword.features.extraction import corpus_clips

    found: dict[int, Alignment | None] = {}
    for rows in speaker_batches([utterance.speaker for utterance in corpus.utterances]):
        batch = [corpus.utterances[u] for u in rows]
        clips = corpus_clips(
            batch, model.front_ends, sample_rate=corpus.sample_rate, channel=settings["channel"]
        )
        alignments = align(model, list(clips), [u.word for u in batch], [u.speaker for u in batch])
        found.update(zip(rows.tolist(), alignments, strict=True))
    return [found[u] for u in range(len(corpus.utterances))]
