"""Test a stored model on a labelled corpus, and write the hypotheses and the report as a run does."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from isoword.commands.labelled import add_model_and_corpus, read_corpus, settings_for, with_words

if TYPE_CHECKING:
    from isoword.model.model import Model

ALLOWED = ("seed", "corpus.words", "recommended.correction", "correction", "report")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_and_corpus(parser, more_options=["--words"])


def run(args: argparse.Namespace) -> None:
    from isoword.corpus.vocabulary import read_vocabulary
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
    word_list = config["corpus"]["words"]
    words = model.vocabulary
    if word_list:
        words = _spelled_as(model, read_vocabulary(word_list, known=model.vocabulary))
    model = with_words(model, sorted(words), lexicon=args.lexicon, source=word_list or args.lexicon)

    with publishing(args.folder, command="evaluate", expected=EVALUATION_FILES) as draft:
        corpus = read_corpus(config, model, role="test")
        corpus = replace(corpus, word_list=word_list or "", listed_words=model.vocabulary)
        with using_threads(max(args.cores, 1)):
            results = evaluate_model(model, corpus, config, path=args.model.absolute())
        write_evaluation(results, draft)
    print(summary(results))
    print(f"Report: {args.folder / 'report' / 'index.html'}")


def _spelled_as(model: "Model", words: list[str]) -> list[str]:
    from isoword.corpus.words import in_spelling_of

    return list(dict.fromkeys(in_spelling_of(model.vocabulary, words)))


def _system_name(model: "Model") -> str:
    """As the run that trained it calls it."""
    from isoword.settings import OBJECTIVES

    if model.adapts:
        return "sat"
    last_phase = model.steps[-1]["phase"] if model.steps else ""
    return last_phase if last_phase in OBJECTIVES else "mle"
