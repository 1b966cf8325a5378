"""Test a stored model on a labelled corpus, and write the hypotheses and the report as a run does."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from isoword.commands.labelled import add_model_and_corpus, read_corpus, settings_for
from isoword.commands.model_options import with_word_files

if TYPE_CHECKING:
    from isoword.model.model import Model

ALLOWED = ("seed", "corpus.words", "recommended.correction", "correction", "report")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_and_corpus(parser, more_options=["--words"])


def run(args: argparse.Namespace) -> None:
    from isoword.model.storage import load_model
    from isoword.parallel import using_threads
    from isoword.publishing import publishing
    from isoword.report.evaluation import EVALUATION_FILES, evaluate_model, write_evaluation
    from isoword.report.summary import summary

    model = load_model(args.model)
    defaults = {
        "refine.systems": [],
        "recommended.system": _system_name(model),
        "recommended.correction": model.correction,
        "correction.balanced": model.correction == "balanced",
        "correction.biases": [],
    }
    config = settings_for(args, model, defaults=defaults, allowed=ALLOWED)
    word_list = config["corpus"]["words"] or ""
    model = _with_choices(model, word_list, args.lexicon)
    corpus = read_corpus(config, model, role="test")
    corpus = replace(corpus, word_list=word_list, listed_words=sorted(model.vocabulary))
    config["corpus"]["lexicon"] = str(args.lexicon.absolute()) if args.lexicon else None

    with publishing(args.folder, command="evaluate", expected=EVALUATION_FILES) as draft:
        with using_threads(max(args.cores, 1)):
            results = evaluate_model(model, corpus, config, path=args.model.absolute())
        write_evaluation(results, draft)
    print(summary(results))
    print(f"Report: {args.folder / 'report' / 'index.html'}")


def _with_choices(model: "Model", word_list: str, lexicon: Path | None) -> "Model":
    """The model after --words and --lexicon. The listed words take its spellings, as they do in a run."""
    from isoword.api.recognizer import Recognizer
    from isoword.corpus.words import in_spelling_of

    listed = with_word_files(Recognizer(model), Path(word_list) if word_list else None, lexicon).model
    words = in_spelling_of(model.vocabulary, listed.vocabulary)
    return replace(listed, vocabulary=list(dict.fromkeys(words)))


def _system_name(model: "Model") -> str:
    """As the run that trained it calls it."""
    from isoword.settings import OBJECTIVES

    if model.adapts:
        return "sat"
    last_phase = model.steps[-1]["phase"] if model.steps else ""
    return last_phase if last_phase in OBJECTIVES else "mle"
