"""A corpus in a few lines of text."""

from isoword.corpus.findings import count
from isoword.corpus.manifest import Corpus, Utterance


def summarise(corpus: Corpus) -> list[str]:
    """Its size, its split and how its words are modelled."""
    if corpus.folds[0].name == "main" and corpus.folds[0].test:
        sides = {"Train": corpus.folds[0].train, "Test": corpus.folds[0].test}
    else:
        sides = {"Corpus": corpus.folds[-1].train}
    lines = [f"{name}: {_size([corpus.utterances[i] for i in side])}" for name, side in sides.items()]
    if corpus.lexicon is None:
        units = "a model for each whole word"
    else:
        phones = {
            phone for word in corpus.vocabulary for way in corpus.lexicon.get(word, ()) for phone in way
        }
        units = f"words built from {count(len(phones), 'letter' if corpus.spelled else 'phone')}"
    speech = "Synthetic speech" if corpus.synthetic else "Speech"
    form = f"at {corpus.sample_rate} Hz" if corpus.sample_rate else "as ready-made features"
    if corpus.word_list:
        lines.append(f"Choices: the {count(len(corpus.choices), 'word')} of {corpus.word_list}")
    return [*lines, f"Split: {corpus.split}", f"{speech} {form}, with {units}"]


def _size(utterances: list[Utterance]) -> str:
    words = {utterance.word for utterance in utterances}
    speakers = {utterance.speaker for utterance in utterances} - {""}
    minutes = sum(utterance.duration_s for utterance in utterances) / 60
    who = count(len(speakers), "speaker") if speakers else "unknown speakers"
    return (
        f"{count(len(utterances), 'utterance')} of {count(len(words), 'word')} by {who}, {minutes:,.1f} min"
    )
