import numpy as np
import pytest

import isoword
from isoword.model.statistics import Moments
from isoword.model.storage import load_model
from isoword.model.tying import GENERIC, SILENCE, Tying
from isoword.training.clusters import cluster_states
from tones import RATE, say


@pytest.mark.parametrize("seed", range(5))
def test_only_states_that_sound_alike_are_tied(seed):
    rng = np.random.default_rng(seed)
    words = [[(f"w{w}",)] for w in range(60)]
    tying = Tying.untied([f"w{w}" for w in range(60)], np.full(60, 5), silence=True)
    roots = tying.chains(words)
    sound = rng.integers(4, size=len(roots.state))
    frames = 20 * np.eye(4)[sound][:, None] + rng.normal(size=(len(sound), 10, 4))
    table = np.column_stack([np.full(len(sound), 10), frames.sum(axis=1), (frames**2).sum(axis=1)])
    table[roots.chain == 7] = 0
    tied = cluster_states(tying, words, Moments(table), 40, rng)
    state = tied.chains(words).state
    assert state[roots.chain == 7].tolist() == [SILENCE, *[GENERIC] * 5, SILENCE]
    np.testing.assert_array_equal(state == SILENCE, roots.state == SILENCE)
    assert np.unique(state).tolist() == list(range(tied.states)) and tied.states <= 42
    assert all(len(set(sound[state == s])) == 1 for s in range(GENERIC + 1, tied.states))


@pytest.mark.parametrize(("words", "tied"), [(5, False), (40, True)])
def test_many_whole_words_with_few_examples_share_states(tmp_path, words, tied):
    rng = np.random.default_rng(0)
    vocabulary = [a + b + c for a in "aeios" for b in "aeios" for c in "aeios" if a != b != c][:words]
    audio = [(say(word, voice, rng), RATE) for voice in range(3) for word in vocabulary]
    isoword.train(audio[: 2 * words], 2 * vocabulary, speakers=["ann"] * words + ["bob"] * words).save(
        tmp_path / "m"
    )
    for member in load_model(tmp_path / "m").members:
        assert (member.pool.states < len(member.tying.nodes)) == tied
    answers = isoword.load(tmp_path / "m").recognize(audio[2 * words :], speakers="cy")
    assert [answer.word for answer in answers] == vocabulary
