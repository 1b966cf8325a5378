from collections import Counter

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from isoword.corpus.entry import CorpusEntry
from isoword.corpus.findings import Findings
from isoword.corpus.splits import make_folds
from isoword.errors import IsowordError
from small_corpora import kaldi, read, settings

DEFAULTS = settings()


def corpus_of(sizes, *, unknown=0, words=4):
    speakers = [f"s{n}" for n, size in enumerate(sizes) for _ in range(size)] + [""] * unknown
    return [CorpusEntry(f"{n:06d}", f"w{n % words}", speaker, "", "") for n, speaker in enumerate(speakers)]


def split(entries, *, seed=0, **values):
    return make_folds(entries, DEFAULTS | values, Findings(), seed=seed)


def test_given_parts_make_one_fold(tmp_path):
    train, test = kaldi(tmp_path / "a", speakers=["bob"]), kaldi(tmp_path / "b", speakers=["ann"])
    assert read(train=train, test=test).folds == [("main", [3, 4, 5], [0, 1, 2])]
    assert read(train=train).folds == [("main", [0, 1, 2], [])]


@pytest.mark.parametrize(
    ("sizes", "test_folds", "description"),
    [
        ([8] * 6, 6, "leave one speaker out, over 6 speakers"),
        ([8] * 7, 5, "5 folds by speaker"),
        ([2000] * 10, 5, "5 folds by speaker"),
        ([2001] * 10, 1, "2 of 10 speakers held out"),
        ([40], 5, "5 folds, by utterance within each word, so the figures don't speak for new speakers"),
    ],
)
def test_the_automatic_choice(sizes, test_folds, description):
    folds, described = split(corpus_of(sizes))
    assert (len(folds) - 1, described) == (test_folds, description)
    assert folds[-1] == ("all", list(range(sum(sizes))), [])


@hypothesis_settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.integers(2, 12), min_size=2, max_size=12),
    st.integers(0, 4),
    st.sampled_from(["auto", "holdout", "leave-one-out", "folds"]),
    st.integers(0, 9),
)
def test_no_speaker_is_on_both_sides_and_folds_test_each_utterance_once(sizes, unknown, method, seed):
    entries = corpus_of(sizes, unknown=unknown)
    *folds, final = split(entries, split=method, seed=seed)[0]
    for fold in folds:
        assert fold.train and fold.test and sorted(fold.train + fold.test) == final.train
        assert {entries[i].speaker for i in fold.train} & {entries[i].speaker for i in fold.test} <= {""}
    if method != "holdout":
        assert sorted(i for fold in folds for i in fold.test) == final.train


@pytest.mark.parametrize("method", ["folds", "holdout"])
def test_without_speakers_each_word_is_shared_evenly(method):
    entries = corpus_of([], unknown=40)
    for fold in split(entries, split=method)[0][:-1]:
        assert Counter(entries[i].word for i in fold.test) == {f"w{n}": 2 for n in range(4)}


def test_the_seed_decides_and_the_words_do_not():
    folds = split(corpus_of([6] * 20))[0]
    assert split(corpus_of([6] * 20, words=3))[0] == folds != split(corpus_of([6] * 20), seed=1)[0]


def test_impossible_splits_are_refused():
    with pytest.raises(IsowordError, match="leave-one-out, but the speakers are unknown"):
        split(corpus_of([], unknown=9), split="leave-one-out")
    with pytest.raises(IsowordError, match="too few utterances"):
        split(corpus_of([1]))
