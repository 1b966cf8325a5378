import pytest

from isoword.stream.context import Context
from isoword.stream.segmenter import Sound


def last_weighed(*sounds):
    """From the (gap_s, level_db, presence) of each sound."""
    context, end_s = Context(), 0.0
    for gap_s, level_db, presence in sounds:
        end_s += gap_s + 0.5
        is_word = context.weigh(Sound(end_s - 0.5, end_s, 0.5, level_db, 30, None), presence)
    return is_word


TALK, WORDS = [(0.5, 0, 0.0)] * 8, [(1, 0, 0.9)] * 8


def test_a_lone_sound_is_judged_by_itself():
    by_bayes = 0.3 * 0.7 / (0.3 * 0.7 + 0.7 * 0.3)
    assert last_weighed((1, 0, 0.7)) == pytest.approx(by_bayes, abs=0.01)
    assert last_weighed(*TALK, (600, 0, 0.7)) == pytest.approx(by_bayes, abs=0.01)


def test_a_short_phrase_of_talk_is_no_word():
    assert last_weighed(*TALK, (0.6, 0, 0.9)) < 0.05


def test_a_word_is_heard_after_talk_has_stopped_or_well_over_it():
    assert last_weighed(*TALK, (4, 0, 0.95)) > 0.5
    assert last_weighed(*TALK, (0.5, 15, 0.9)) > 0.75


def test_among_words_a_doubtful_sound_is_one_unless_it_is_far_softer():
    assert last_weighed(*WORDS, (1, 0, 0.4)) > 0.9
    assert last_weighed(*WORDS, (1, -18, 0.8)) < 0.05


def test_one_cough_does_not_deafen_it():
    assert last_weighed(*WORDS, (1, 0, 0.0), (1, 0, 0.9)) > 0.8
