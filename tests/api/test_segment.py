"""`isoword segment`, on recordings whose words and times are known."""

import csv
import shutil

import numpy as np
import pytest
import soundfile

from isoword.cli import main
from isoword.corpus.prepare import read_whole
from streams import click, cough, stream_of
from tones import LEXICON, RATE, say

WORDS = 3 * LEXICON


@pytest.fixture
def segment(tmp_path, monkeypatch, capsys, recognizer):
    """Records `said`, cuts it, and gives the rows, the true times and the messages."""
    monkeypatch.chdir(tmp_path)
    recognizer.save("model")

    def run(said, prompts, *options, **how):
        samples, spans = stream_of(said, **how)
        soundfile.write("day.wav", samples, RATE)
        if prompts:
            (tmp_path / "prompts.txt").write_text("\n".join(prompts))
            options = ("--prompts", "prompts.txt", *options)
        assert main(["segment", "day.wav", "--out", "cuts/day.tsv", *options]) == 0
        with open("cuts/day.tsv") as table:
            rows = list(csv.DictReader(table, delimiter="\t"))
        return (
            rows,
            [s for s, word in zip(spans, said, strict=True) if isinstance(word, str)],
            capsys.readouterr().err,
        )

    return run


def labels(rows):
    return [row["word"] for row in rows]


def assert_cuts_hold(rows, spans):
    for row, (start_s, end_s) in zip(rows, spans, strict=True):
        assert 0 <= start_s - float(row["start"]) < 0.3 and 0 <= float(row["end"]) - end_s < 0.3


def test_prompts_are_given_in_order_past_coughs_and_clicks(segment):
    said = [cough(), *WORDS[:5], click(), *WORDS[5:12], cough(1), *WORDS[12:], click()]
    rows, spans, messages = segment(said, WORDS)
    assert (labels(rows), messages) == (WORDS, "")
    assert_cuts_hold(rows, spans)


def test_a_weak_syllable_stays_with_its_word(segment):
    rng = np.random.default_rng(0)
    first, second = (say(part, 4, rng, noise=0, silence_s=0) for part in ("oi", "oase"))
    uneven = np.concatenate([first, rng.normal(0, 0.007, round(0.36 * RATE)), 0.25 * second])
    rows, _, _ = segment([*WORDS[:9], uneven, *WORDS[10:]], WORDS, noise=0.002)
    assert labels(rows) == WORDS
    assert float(rows[9]["end"]) - float(rows[9]["start"]) > len(uneven) / RATE


@pytest.mark.parametrize("prompts", [WORDS[:1], WORDS[:2]])
def test_very_short_lists(segment, prompts):
    assert labels(segment(prompts, prompts)[0]) == prompts


@pytest.mark.parametrize(
    "said",
    [
        [*WORDS[:3], cough(), *WORDS[3:15], *WORDS[16:20], cough(1), *WORDS[20:]],
        WORDS[:9] + WORDS[10:],
        WORDS[:10] + WORDS[9:],
        WORDS[:9],
        WORDS[4:],
    ],
)
def test_a_slip_shifts_no_label_in_silence(segment, said):
    rows, spans, messages = segment(said, WORDS)
    words = [word for word in said if isinstance(word, str)]
    for row in rows:
        held = [
            w
            for w, span in zip(words, spans, strict=True)
            if float(row["start"]) < span[0] < float(row["end"])
        ]
        assert held == [row["word"]] if row["word"] else row["note"]
    assert "prompts.txt: not " in messages or "said again" in messages


def test_a_spoilt_word_keeps_its_place_but_gets_no_label(segment):
    rows, _, messages = segment([*WORDS[:9], cough(), *WORDS[10:]], WORDS)
    assert labels(rows) == [*WORDS[:9], "", *WORDS[10:]]
    assert "(line 10)" in messages and "shifted" in rows[9]["note"]


def test_a_model_finds_skips_and_repeats(segment):
    said = [*WORDS[:3], *WORDS[4:14], cough(), *WORDS[13:-1]]
    rows, spans, messages = segment(said, WORDS, "--model", "model")
    assert labels(rows) == [word for word in said if isinstance(word, str)]
    assert_cuts_hold(rows, spans)
    assert "not found in the recording: 'oi' (line 4); 'ie' (line 24)" in messages
    assert "said again: 'seo' (line 14)" in messages


def test_a_word_that_is_not_on_the_list_gets_no_label(segment):
    rows, _, messages = segment(LEXICON, LEXICON[:4] + LEXICON[5:], "--model", "model")
    assert labels(rows) == [*LEXICON[:4], "", *LEXICON[5:]]
    assert "not sure" in messages


def test_a_model_labels_without_prompts(segment):
    assert labels(segment(LEXICON, None, "--model", "model")[0]) == LEXICON


def test_cuts_alone(segment):
    rows, spans, messages = segment([*LEXICON, click()], None)
    assert_cuts_hold(rows, spans)
    assert "8 empty words" in messages


def test_a_hurried_reader(segment):
    assert labels(segment(WORDS, WORDS, pauses=(0.28, 0.35))[0]) == WORDS


def test_a_slow_reader_may_pause_inside_a_word(segment):
    halting = stream_of(["oi", "sai"], pauses=(0.5, 0.5), noise=0)[0][RATE // 2 : -RATE]
    rows, _, _ = segment([*LEXICON, halting, *LEXICON], [*LEXICON, "oisai", *LEXICON], pauses=(1.8, 2.2))
    assert labels(rows) == [*LEXICON, "oisai", *LEXICON]
    assert float(rows[8]["end"]) - float(rows[8]["start"]) > len(halting) / RATE


def test_several_takes_and_talk(segment):
    talk = stream_of(3 * LEXICON, pauses=(0.02, 0.1), noise=0)[0]
    said = np.repeat(LEXICON, 3).tolist()
    rows, _, messages = segment([talk, *said], LEXICON, "--takes", "3")
    assert labels(rows) == said
    assert "too long for a word" in messages


@pytest.mark.parametrize("name", ["day.csv", "day.TextGrid", "cuts/again.tsv"])
def test_each_form_is_a_corpus(segment, tmp_path, name):
    rows, _, _ = segment(LEXICON, LEXICON)
    assert main(["segment", "day.wav", "--prompts", "prompts.txt", "--out", name]) == 0
    utterances = sorted(read_whole(tmp_path / name).utterances, key=lambda utterance: utterance.start_s)
    assert [utterance.word for utterance in utterances] == LEXICON
    np.testing.assert_allclose([u.start_s for u in utterances], [float(r["start"]) for r in rows], atol=1e-3)


def test_mistakes_are_named_and_nothing_is_replaced(segment, tmp_path, capsys):
    segment(LEXICON, LEXICON)
    shutil.copy("prompts.txt", "mine.tsv")
    soundfile.write("quiet.wav", np.zeros(RATE), RATE)
    for arguments, cause in [
        ("day.wav --out mine.tsv", "exists"),
        ("day.wav --out new.xlsx", "must end in"),
        ("quiet.wav --out new.tsv --prompts prompts.txt", "found no words"),
        ("absent.wav --out new.tsv", "no such file"),
        ("day.wav --out new.tsv --prompts absent.txt", "absent.txt"),
        ("day.wav --out new.tsv --takes 2", "--prompts"),
    ]:
        assert main(["segment", *arguments.split()]) == 1
        assert cause in capsys.readouterr().err
    assert (tmp_path / "mine.tsv").read_text() == "\n".join(LEXICON)
    assert not list(tmp_path.glob("new*"))
