import numpy as np
import pytest

from isoword.config import load_config
from isoword.corpus.manifest import Utterance
from isoword.features.choice import design_front_ends, extract
from isoword.report import screening
from isoword.report.suspects import CAUSES
from isoword.training.base import train_base
from isoword.training.examples import Examples
from tones import LEXICON, RATE, say

MISLABELLED, CUT, NOISE, MUTED, UNKNOWN = 3, 14, 21, 26, 31


@pytest.fixture(scope="module")
def screened():
    """Whole words with four takes each, so that a model learns a wrong label by heart."""
    rng, config = np.random.default_rng(0), load_config()
    words = 4 * LEXICON
    audio = [say(word, 1, rng) for word in words]
    audio[MISLABELLED] = say("sai", 1, rng)
    audio[CUT] = audio[CUT][: len(audio[CUT]) // 2]
    audio[NOISE] = rng.normal(0, 0.02, RATE // 2).astype(np.float32)
    audio[MUTED] = np.zeros(RATE // 2, np.float32)
    words[UNKNOWN] = "untrained"
    utterances = [Utterance(f"u{n:02}", word, "one", "") for n, word in enumerate(words)]
    front_ends = design_front_ends(config["features"], RATE)
    clips = [extract(front_ends, samples) for samples in audio]
    ids, trained = [u.id for u in utterances], slice(UNKNOWN)
    labels = {"words": words[trained], "speakers": ["one"] * UNKNOWN, "ids": ids[trained]}
    examples = Examples(front_ends, clips[trained], lexicon=None, spelled=False, **labels)
    model = train_base(examples, config["model"], seed=0)

    def screen(learnt_from=range(UNKNOWN)):
        return screening.find_suspects(
            model, utterances, clips, words=sorted(set(words)), learnt_from=learnt_from
        )

    return screen


def test_faulty_training_utterances_come_first_each_with_its_cause(screened):
    found = screened()
    faulty = [MISLABELLED, CUT, NOISE, MUTED]
    assert set(np.argsort(-found.evidence)[:4]) == set(faulty)
    assert (found.evidence[faulty] > 0).all()
    assert [CAUSES[found.cause[u]] for u in faulty] == ["another word", "cut short", "no word", "no word"]
    assert found.heard[[MISLABELLED, NOISE, MUTED]].tolist() == ["sai", "", ""]


def test_an_utterance_is_judged_without_what_the_model_learnt_from_it(screened):
    assert screened().evidence[MISLABELLED] > screened(learnt_from=()).evidence[MISLABELLED] + 50


def test_a_label_with_no_model_is_not_judged(screened):
    assert np.isnan(screened().evidence[UNKNOWN])


def test_a_sample_of_a_large_vocabulary_gives_the_same_verdict_on_a_wrong_label(screened, monkeypatch):
    whole = screened()
    monkeypatch.setattr(screening, "MOST_SCORES", 32 * 7)
    sampled = screened()
    assert sampled.heard[MISLABELLED] == "sai"
    assert sampled.evidence[MISLABELLED] == pytest.approx(whole.evidence[MISLABELLED], abs=0.1)
