"""Rank all the corpus's recordings by how well something else than their label explains them."""

from isoword.corpus.manifest import Corpus
from isoword.outputs import Outputs
from isoword.parallel import using_threads
from isoword.report.screening import find_suspects
from isoword.settings import Config
from isoword.stages.inputs import stored_clips
from isoword.stages.models import load_for_test


def run(outputs: Outputs, config: Config, *, threads: int) -> None:
    corpus = Corpus.load(outputs.corpus)
    fold = corpus.test_folds[0]  # its training and test utterances are the whole corpus
    model = load_for_test(outputs.base(fold.name), corpus)
    clips = stored_clips(outputs, model.front_ends, corpus.utterances)
    with using_threads(threads):
        suspects = find_suspects(
            model, corpus.utterances, clips, words=corpus.vocabulary, learnt_from=fold.train
        )
    suspects.save(outputs.suspects)
