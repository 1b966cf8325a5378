import dataclasses

import numpy as np
import pytest

from generated_run import write_scores
from isoword.corpus.manifest import Corpus
from isoword.decoding.correction import correct
from isoword.decoding.scores import Scores
from isoword.report import outcomes as outcomes_file
from isoword.report.outcomes import Outcomes
from isoword.report.wordlists import word_lists
from isoword.stages import correct as stage
from isoword.stages import hypotheses

WORDS = list("abcdefghijk")
FEW = {"correction.biases": ["kl", "auto"], "seed": 5}


def corrected(outputs, config, system="mle", adaptation="none"):
    stage.run(outputs, config, system=system, adaptation=adaptation)
    return Outcomes.load(outputs.outcomes(system, adaptation))


def rows_of(scores):
    return np.array([int(name[1:]) for name in scores.utterances])


def test_each_fold_at_the_whole_vocabulary_is_one_plain_call(tmp_path):
    priors = np.linspace(1, 30, len(WORDS))
    table = tmp_path / "priors.tsv"
    table.write_text("".join(f"{word}\t{weight}\n" for word, weight in zip(WORDS, priors, strict=True)))
    overrides = FEW | {"shards": 2, "correction.priors": str(table)}
    outputs, config = write_scores(tmp_path, WORDS, folds=3, margin=10, overrides=overrides)
    outcomes = corrected(outputs, config)
    assert outcomes.corrections.tolist() == ["none", "kl", "auto"]
    for fold in ("f0", "f1", "f2"):
        scores = Scores.load([outputs.scores(fold, "mle", "none", shard) for shard in range(2)])
        rows = rows_of(scores)
        for c, bias in enumerate(outcomes.corrections.tolist()):
            options = {"speakers": scores.speakers, "priors": priors, "scale": scores.scale}
            expected = correct(scores.loglik, bias=bias, games=50, seed=5, **options)
            assert np.array_equal(outcomes.labels[c, -1, rows], expected.labels)
            assert np.array_equal(outcomes.cycle[c, rows], expected.cycle)
            assert outcomes.confidence[c, rows] == pytest.approx(expected.confidence, rel=1e-4)


@pytest.mark.parametrize("speakers", [6, [""] * 6])
def test_the_recommended_system_gives_the_answers_of_the_hypotheses(tmp_path, speakers):
    overrides = FEW | {"recommended.correction": "pooled"}
    outputs, config = write_scores(tmp_path, WORDS, speakers=speakers, margin=6, overrides=overrides)
    outcomes = corrected(outputs, config, "sat", "fmllr")
    hypotheses.run(outputs, config)
    rows = [line.split("\t") for line in outputs.hypotheses.read_text().splitlines()[1:]]
    assert [row[1] for row in rows] == [WORDS[label] for label in outcomes.labels[-1, -1]]
    assert [float(row[2]) for row in rows] == pytest.approx(outcomes.confidence[-1], abs=1e-4)


def test_a_list_may_hold_unsaid_words_and_lack_said_ones(tmp_path):
    listed = ["b", "c", "d", "unsaid"]
    overrides = FEW | {"report.sizes": [2]}
    outputs, config = write_scores(tmp_path, "abcd", margin=500, overrides=overrides, listed_words=listed)
    labels = corrected(outputs, config).labels[0]
    truth = outcomes_file.tested(Corpus.load(outputs.corpus))[1]
    loglik = Scores.load([outputs.scores("f0", "mle", "none", 0)]).loglik
    assert (labels != truth).sum(axis=1).tolist() == [18, 18]  # every "a", at both sizes
    assert np.array_equal(labels[-1], loglik.argmax(axis=1))
    assert 3 in labels[-1]


def test_each_list_has_its_own_first_pass_and_bias(tmp_path):
    outputs, config = write_scores(tmp_path, WORDS, margin=6, overrides=FEW | {"report.sizes": [4]})
    outcomes = corrected(outputs, config)
    loglik = Scores.load([outputs.scores("f0", "mle", "none", 0)]).loglik
    truth = outcomes_file.tested(Corpus.load(outputs.corpus))[1]
    second_iteration_errors = 0
    for words, counted in word_lists(len(WORDS), 4, seed=5):
        rows = [u for u, word in enumerate(truth) if word in words]
        block = loglik[rows][:, words]
        passes = words[correct(block, bias="kl", games=50, seed=5, iterations=2).history]
        for n, u in enumerate(rows):
            if truth[u] in counted:
                assert outcomes.labels[0, 0, u] == words[block[n].argmax()]
                assert outcomes.labels[1, 0, u] == passes[0, n]
                second_iteration_errors += passes[1, n] != truth[u]
    assert outcomes.iterated.tolist() == ["kl", "auto"]
    assert np.array_equal(outcomes.iteration_errors[..., 0], (outcomes.labels[1:] != truth).sum(axis=2))
    assert outcomes.iteration_errors[0, 0, 1] == second_iteration_errors


def test_an_utterance_with_no_score_has_no_answer_at_any_size(tmp_path):
    outputs, config = write_scores(tmp_path, WORDS, overrides=FEW | {"report.sizes": [1, 4]})
    path = outputs.scores("f0", "mle", "none", 0)
    scores = Scores.load([path])
    scores.loglik[7] = -np.inf
    scores.save(path)
    labels = corrected(outputs, config).labels
    assert (labels[:, :, 7] == -1).all()
    assert (np.delete(labels, 7, axis=2) >= 0).all()


def test_a_list_of_words_with_no_prior_weight_has_no_answers(tmp_path):
    (tmp_path / "priors.tsv").write_text("a\t1\nb\t0\n")
    overrides = FEW | {"report.sizes": [1], "correction.priors": str(tmp_path / "priors.tsv")}
    outcomes = corrected(*write_scores(tmp_path, "ab", speakers=1, takes=1, overrides=overrides))
    assert outcomes.labels[0].tolist() == [[0, -1], [0, 0]]


def test_the_whole_vocabulary_never_depends_on_the_test_labels(tmp_path):
    outputs, config = write_scores(tmp_path, WORDS, margin=10, overrides=FEW)
    before = corrected(outputs, config)
    corpus = Corpus.load(outputs.corpus)
    words = np.random.default_rng(0).permutation([utterance.word for utterance in corpus.utterances])
    shuffled = [u._replace(word=word) for u, word in zip(corpus.utterances, words.tolist(), strict=True)]
    dataclasses.replace(corpus, utterances=shuffled).save(outputs.corpus)
    assert np.array_equal(corrected(outputs, config).labels[:, -1], before.labels[:, -1])


def test_the_recommended_correction_is_added_but_not_for_single_utterances(tmp_path):
    outputs, config = write_scores(tmp_path, WORDS, overrides={"correction.biases": ["tanh"]})
    assert corrected(outputs, config, "sat", "fmllr").corrections.tolist() == ["none", "tanh", "auto"]
    assert corrected(outputs, config, "sat", "single").corrections.tolist() == ["none"]
