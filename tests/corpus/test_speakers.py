import random

import pytest

from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings
from isoword.corpus.speakers import settle_speakers
from small_corpora import WORDS, folder, kaldi, notes, read, write

DIGITS = [f"w{n}" for n in range(10)]
REAL = [(word, speaker) for speaker in ("ann", "bob", "cy") for word in DIGITS for _ in range(3)]


def hidden(said):
    """The speakers of (word, speaker) pairs that are made unknown."""
    entries = [CorpusEntry(str(n), word, speaker, "", "") for n, (word, speaker) in enumerate(said)]
    settle_speakers(entries, Findings())
    return {speaker for (_, speaker), entry in zip(said, entries, strict=True) if not entry.speaker}


@pytest.mark.parametrize(
    "label",
    [
        lambda word, speaker: word,
        lambda word, speaker: f"folder{DIGITS.index(word)}",
        lambda word, speaker: f"{speaker}_{word}",
        lambda word, speaker: f"{speaker}{DIGITS.index(word)}",
    ],
    ids=["word", "filed by word", "pair", "opaque pair"],
)
@pytest.mark.parametrize("affected", [("ann", "bob", "cy"), ("ann",)], ids=["all", "part"])
def test_speakers_that_follow_from_the_word_are_hidden(label, affected):
    said = [(word, label(word, speaker) if speaker in affected else speaker) for word, speaker in REAL]
    assert hidden(said) == {speaker for _, speaker in said} - {"ann", "bob", "cy"}


def test_pairs_of_two_takes_in_a_two_word_corpus_are_hidden():
    said = [(word, f"s{n}{word[0]}") for n in range(3) for word in ("no", "yes") for _ in range(2)]
    assert len(hidden(said)) == 6


def test_a_placeholder_is_no_speaker():
    assert hidden([*REAL, *((word, name) for word in DIGITS for name in ("Unknown", "?"))]) == {
        "Unknown",
        "?",
    }


def test_a_stray_label_does_not_disguise_a_leak():
    assert hidden([*REAL, *[("w0", "x")] * 19, ("w1", "x")]) == {"x"}


def test_real_speakers_with_one_or_two_utterances_stay():
    assert hidden([*REAL, ("w0", "dee"), ("w1", "ed"), ("w1", "ed"), ("w2", "flo"), ("w3", "flo")]) == set()
    assert hidden([(word, f"s{word}{n}") for word in DIGITS for n in range(3)]) == set()


@pytest.mark.parametrize("weights", [[1, 1], [1] * 10, [1 / n for n in range(1, 101)], [19, 1]])
def test_speakers_who_say_words_at_random_stay(weights):
    rng = random.Random(0)
    for _ in range(10):
        speakers = [f"s{n}" for n in range(100) for _ in range(rng.choice([1, 2, 3, 5, 20]))]
        words = rng.choices([f"w{n}" for n in range(len(weights))], weights, k=len(speakers))
        assert hidden(list(zip(words, speakers, strict=True))) == set()


def test_a_leak_in_the_test_directory_alone_is_hidden_there(tmp_path):
    test = kaldi(tmp_path / "test", speakers=["cy", "dee"])
    write(test / "utt2spk", *(f"{s}-{n} {word}" for s in ("cy", "dee") for n, word in enumerate(WORDS)))
    corpus = read(train=kaldi(tmp_path / "train"), test=test)
    assert [utterance.speaker for utterance in corpus.utterances] == ["ann"] * 3 + ["bob"] * 3 + [""] * 6
    assert "give the word away" in notes(corpus)


def test_a_split_never_holds_out_a_word_that_poses_as_a_speaker(tmp_path):
    folder(tmp_path, "{word}/{word}_{speaker}{take}.wav")
    corpus = read(data=tmp_path, pattern="{word}/{speaker}_{take}.wav")
    assert all({corpus.utterances[i].word for i in fold.train} == set(WORDS) for fold in corpus.folds)
    assert "by utterance" in corpus.split
