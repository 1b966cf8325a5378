"""What the stages that train read."""

from isoword.corpus.manifest import Corpus
from isoword.outputs import Outputs
from isoword.settings import Config
from isoword.stages.inputs import run_front_ends, stored_clips
from isoword.training.examples import Examples


def fold_examples(outputs: Outputs, config: Config, fold: str) -> Examples:
    corpus = Corpus.load(outputs.corpus)
    rows, front_ends = corpus.fold(fold).train, run_front_ends(outputs, config, corpus)
    utterances = [corpus.utterances[u] for u in rows]
    return Examples(
        front_ends,
        stored_clips(outputs, front_ends, utterances),
        words=[utterance.word for utterance in utterances],
        speakers=[utterance.speaker for utterance in utterances],
        ids=[utterance.id for utterance in utterances],
        lexicon=corpus.lexicon,
        spelled=corpus.spelled,
    )
