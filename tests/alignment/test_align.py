"""Tones whose boundaries are known to the sample."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from praatio import textgrid

import isoword
from isoword.alignment.aligner import align
from isoword.alignment.gains import frame_gains
from isoword.alignment.label_files import recording_names
from isoword.cli import main
from isoword.corpus.manifest import Utterance
from isoword.features.choice import extract
from isoword.model.storage import load_model
from tones import LEXICON, RATE, say

TOLERANCE_S = 0.025


def timed(phones, rng, *, before_s, after_s=0.3):
    """The samples, and the start of each phone and the end of the last."""
    pieces = [say(phone, 1, rng, noise=0, silence_s=0) for phone in phones]
    edges = round(before_s * RATE) + np.cumsum([0, *map(len, pieces)])
    samples = np.pad(np.concatenate(pieces), (edges[0], round(after_s * RATE)))
    return (samples + rng.normal(0, 0.02, len(samples))).astype(np.float32), edges / RATE


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("align") / "model"
    takes = [(word, voice) for voice in range(4) for word in 2 * LEXICON]
    audio, words = [(say(*take, rng), RATE) for take in takes], [word for word, _ in takes]
    lexicon = {word: [list(word)] for word in LEXICON} | {"either": [list("ie"), list("sai")]}
    isoword.train(audio, words, speakers=[str(voice) for _, voice in takes], lexicon=lexicon).save(path)
    return path


@pytest.fixture
def field(tmp_path):
    """A table of three words in one long recording, and each word's true boundaries in it."""
    rng, pieces, truth, rows = np.random.default_rng(1), [np.zeros(RATE)], [], ["path\tword\tstart\tend"]
    for word in ("oase", "ie", "sai"):
        samples, edges = timed(word, rng, before_s=0.9)
        start = sum(map(len, pieces)) / RATE
        rows.append(f"day one.wav\t{word}\t{start}\t{start + len(samples) / RATE}")
        truth.append(start + edges)
        pieces += [samples, np.zeros(RATE // 2)]
    soundfile.write(tmp_path / "day one.wav", np.concatenate(pieces), RATE)
    (tmp_path / "words.tsv").write_text("\n".join(rows) + "\n")
    return tmp_path / "words.tsv", truth


def run_align(model_file, table, *options):
    return main(
        ["align", str(model_file), str(table), "--out", str(table.parent / "out"), *map(str, options)]
    )


def test_the_likeliest_pronunciation_is_timed_from_the_start_of_the_untrimmed_audio(model_file):
    model = load_model(model_file)
    samples, edges = timed("sai", np.random.default_rng(0), before_s=1.5)
    audio = [samples, np.zeros(RATE, np.float32), samples[:300]]
    found, muted, short = align(
        model, [extract(model.front_ends, x) for x in audio], ["either"] * 3, [""] * 3
    )
    assert [phone.name for phone in found.phones] == ["s", "a", "i"]
    assert [*(phone.start_s for phone in found.phones), found.word.end_s] == pytest.approx(
        edges, abs=TOLERANCE_S
    )
    assert [state.name for state in found.states[:2]] == ["s.1", "s.2"]
    assert [state.end_s for state in found.states[:-1]] == [state.start_s for state in found.states[1:]]
    assert muted is None and short is None


def test_a_word_gains_where_its_own_phone_was_said(model_file):
    model = load_model(model_file)
    samples, edges = timed("ase", np.random.default_rng(0), before_s=0.5)
    times, gains = frame_gains(model, extract(model.front_ends, samples), "eso", "ase")
    by_phone = np.bincount(np.digitize(times, edges), gains)[1:4]
    assert min(by_phone[0], by_phone[2]) > abs(by_phone[1])


def test_the_ctm_files_and_the_textgrid_are_in_the_time_of_the_recording(model_file, field):
    table, truth = field
    assert run_align(model_file, table) == 0
    out = table.parent / "out"
    words, phones = (
        [line.split() for line in (out / f"{n}.ctm").read_text().splitlines()] for n in ("words", "phones")
    )
    assert [(row[0], row[1], row[4]) for row in words] == [("day_one", "1", w) for w in ("oase", "ie", "sai")]
    assert [float(row[2]) + float(row[3]) for row in words] == pytest.approx(
        [e[-1] for e in truth], abs=TOLERANCE_S
    )
    starts = [float(row[2]) for row in phones]
    assert starts == pytest.approx(np.concatenate([edges[:-1] for edges in truth]), abs=TOLERANCE_S)
    grid = textgrid.openTextgrid(str(out / "day one.TextGrid"), includeEmptyIntervals=False)
    assert grid.maxTimestamp == soundfile.info(table.parent / "day one.wav").duration
    assert [(e.start, e.label) for e in grid.getTier("phones").entries] == list(
        zip(starts, "oaseiesai", strict=True)
    )


def test_a_rerun_replaces_its_own_files_but_never_a_corrected_one(model_file, field, capsys):
    table, _ = field
    assert run_align(model_file, table) == run_align(model_file, table) == 0
    grid = table.parent / "out" / "day one.TextGrid"
    grid.write_text("corrected")
    assert run_align(model_file, table) == 1
    assert "day one.TextGrid has changed" in capsys.readouterr().err
    assert grid.read_text() == "corrected"


def test_an_unknown_word_is_refused_skipped_or_given_its_phones(model_file, field, capsys):
    table, _ = field
    table.write_text(table.read_text().replace("\tsai", "\tnew one"))
    words = table.parent / "out" / "words.ctm"
    assert run_align(model_file, table) == 1
    assert "'new one'" in capsys.readouterr().err
    assert run_align(model_file, table, "--skip-bad") == 0
    assert words.read_text().split()[4::5] == ["oase", "ie"]
    (table.parent / "lexicon.txt").write_text("new one\ts a i\n")
    assert run_align(model_file, table, "--lexicon", table.parent / "lexicon.txt") == 0
    assert words.read_text().split()[4::5] == ["oase", "ie", "new_one"]


def test_recordings_get_distinct_names_inside_the_folder():
    ids = ["../../up", "/abs/a", "yes/1", "YES/1", "a b", "a_b", "..", "é" * 300]
    names = recording_names(Utterance(name, "word", "", f"/{n}.wav") for n, name in enumerate(ids))
    assert list(names.values()) == ["up", "abs/a", "yes/1", "YES/1-2", "a b", "a_b-2", "recording", "é" * 100]


def test_the_manuals_examples(model_file, tone_corpus, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("out").mkdir()
    shutil.copy(model_file, "out/model")
    Path("new-recordings").symlink_to(tone_corpus / "test")
    Path("words.txt").write_text("eso\noi\n")
    soundfile.write("new.wav", say("eso", 1, np.random.default_rng(0)), RATE)
    docs = Path(__file__).parents[2] / "docs"
    manual = (docs / "alignment.md").read_text() + (docs / "experiments.md").read_text()
    for line in "".join(re.findall(r"```sh\n(.*?)```", manual, re.S)).splitlines():
        assert main(line.split()[1:]) == 0
    assert len(list(Path("times").glob("*.TextGrid"))) == 48
    assert re.search(r"few-words +2 +36 +75.00", capsys.readouterr().out)
    exec(re.search(r"```python\n(.*?)```", manual, re.S)[1])
    assert [line[0] for line in capsys.readouterr().out.splitlines()[1:]] == list("eso")
