"""Corpora labelled in Praat, ELAN, Audacity and plain transcripts."""

import pympi
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from praatio import textgrid

from isoword.corpus.layouts.praat import read_textgrid
from isoword.corpus.textgrid import write_textgrid
from small_corpora import SPEAKERS, WORDS, folder, labels, notes, read, record, refusal, write

SPANS = [(0.25, 0.5, "sí"), (0.75, 1.25, 'say "no"'), (1.5, 2.0, "007")]


def spans(corpus):
    return [(u.start_s, u.end_s, u.word) for u in corpus.utterances]


def grid(path, form="long_textgrid", duration_s=2.0, **tiers):
    document = textgrid.Textgrid(0, duration_s)
    document.addTier(textgrid.PointTier("tones", [(0.3, "H*")], 0, duration_s))
    for name, intervals in (tiers or {"mine": SPANS}).items():
        document.addTier(textgrid.IntervalTier(name, intervals, 0, duration_s))
    path.parent.mkdir(exist_ok=True)
    document.save(str(path), form, includeBlankSpaces=True)
    return path


@pytest.fixture
def audio(tmp_path):
    return record(tmp_path / "a.wav", seconds=2)


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_a_textgrid_in_each_form(audio, form, encoding):
    path = grid(audio.with_suffix(".TextGrid"), form)
    path.write_bytes(path.read_text("utf-8").rstrip().replace("\n", "\r\n").encode(encoding))
    assert spans(read(train=path)) == spans(read(train=audio.parent)) == SPANS


def test_the_choice_of_tier(audio):
    other = [(0.1, 0.2, "a"), (0.3, 0.4, "b")]
    path = grid(audio.with_suffix(".TextGrid"), gloss=other, Words=SPANS)
    assert spans(read(train=path)) == SPANS
    assert spans(read(train=path, tier="gloss")) == spans(read(train=path, tier="2")) == other
    assert "has no tier 'x'; choose among 'tones', 'gloss', 'Words'" in refusal(train=path, tier="x")
    assert "--tier" in refusal(train=grid(path, gloss=other, phones=SPANS))
    both = grid(path, **{"ann - words": SPANS[:2], "ann - phones": other, "bob - words": SPANS[2:]})
    assert [u.speaker for u in read(train=both).utterances] == ["ann", "ann", "bob"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: text.index("intervals [5]")], r"a.TextGrid:41: this TextGrid is cut off"),
        (lambda text: text.replace("size = 6", "size = 4"), "a.TextGrid:41: more follows"),
        (lambda text: text.replace("xmax = 1.25", "xmax = 1,25"), "a.TextGrid:41: expected a number"),
        (lambda text: text.replace("xmax = 1.25", "xmax = 0.5"), "a.TextGrid:41: a segment can't start"),
        (lambda text: text.replace("xmin = 0.25", "xmin = -0.25"), "a.TextGrid:33: a segment can't start"),
        (lambda text: text.replace("xmax = 2", "xmax = 9"), "labels are for a recording of 9.000 s"),
        (lambda text: "ooBinaryFile\x08TextGrid", "Save as text file"),
    ],
)
def test_a_bad_textgrid_names_its_line(audio, damage, message):
    path = grid(audio.with_suffix(".TextGrid"))
    lines = path.read_text("utf-8").splitlines()
    shift = lines.index('            text = "sí" ') + 1 - 33
    path.write_text(damage("\n".join(lines)), "utf-8")
    for line in (33, 41):
        message = message.replace(f":{line}:", f":{line + shift}:")
    assert message in refusal(train=path)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(
    st.lists(
        st.text('aé"!1[] =', min_size=1).filter(lambda t: t == " ".join(t.split())), min_size=1, max_size=4
    )
)
def test_a_written_textgrid_comes_back(tmp_path_factory, words):
    path = tmp_path_factory.getbasetemp() / "written.TextGrid"
    intervals = [(n + 0.00005, n + 0.5, word) for n, word in enumerate(words)]
    write_textgrid(path, {"words": intervals, "phones": [(0, 0.6, "a"), (0.5, 9, "b")]}, duration_s=4)
    assert [(s, e, word) for _, word, s, e, *_ in read_textgrid(path, None).labels] == intervals
    assert [(s, e) for _, _, s, e, *_ in read_textgrid(path, "phones").labels] == [(0, 0.5), (0.5, 4)]


def elan(path, media="a.wav", origin_ms=None):
    document = pympi.Eaf()
    document.add_linked_file(f"file:///C:/elsewhere/{media}", f"./{media}", "audio/x-wav", origin_ms)
    document.add_linguistic_type("gloss", "Symbolic_Association", timealignable=False)
    document.add_tier("tx", part="Ann")
    document.add_tier("en", ling="gloss", parent="tx")
    for start, end, word in SPANS:
        shift = origin_ms or 0
        document.add_annotation("tx", round(1000 * start) - shift, round(1000 * end) - shift, word)
        document.add_ref_annotation("en", "tx", round(1000 * start) - shift + 1, f"the {word}")
    document.to_file(str(path))
    return path


@pytest.mark.parametrize("origin_ms", [None, 200])
def test_an_elan_file_finds_its_media_and_its_participant(audio, origin_ms):
    path = elan(audio.with_name("session.eaf"), origin_ms=origin_ms)
    corpus = read(train=audio.parent, tier="tx")
    assert spans(corpus) == SPANS and {u.speaker for u in corpus.utterances} == {"Ann"}
    assert spans(read(train=path, tier="en")) == [(start, end, f"the {word}") for start, end, word in SPANS]


def test_a_bad_elan_file_names_its_line(audio):
    path = elan(audio.with_suffix(".eaf"))
    text = path.read_text("utf-8")
    path.write_text(text.replace(' TIME_VALUE="750"', ""), "utf-8")
    line = text[: text.index('say "no"')].count("\n")
    assert f"a.eaf:{line}: this annotation has no times" in refusal(train=path, tier="tx")
    path.write_text(text.replace("007</", "007 & </"), "utf-8")
    assert f"a.eaf:{text[: text.index('007</')].count(chr(10)) + 1}: damaged" in refusal(
        train=path, tier="tx"
    )


@pytest.mark.parametrize("mark", ".,")
def test_audacitys_labels(audio, mark):
    lines = [f"{start:.6f}\t{end:.6f}\t".replace(".", mark) + word for start, end, word in SPANS]
    path = write(audio.with_suffix(".txt"), lines[0], "\\\t100.0\t4000.0", *lines[1:])
    assert spans(read(train=path)) == spans(read(train=audio.parent)) == SPANS
    assert "a.txt:4: a segment can't start at 1.0" in refusal(train=write(path, *lines, "1.0\t1.0\tpoint"))
    assert "a.txt:4: has no word" in refusal(train=write(path, *lines, "1.3\t1.4\t"))
    assert "missing audio" in refusal(train=write(audio.with_name("Label Track.txt"), *lines))


@pytest.mark.parametrize(
    ("suffix", "form"),
    [(".lab", "{}"), (".txt", "{}"), (".wav.txt", "{}"), (".lab", "0 2000000 {}"), (".lab", "sil\n{}")],
)
def test_transcripts_beside_the_recordings_give_the_words_and_folders_the_speakers(tmp_path, suffix, form):
    expected = [(f"{speaker}/{n}", word, speaker) for speaker in SPEAKERS for n, word in enumerate(WORDS)]
    for key, word, _ in expected:
        record(tmp_path / f"{key}.wav")
        write(tmp_path / f"{key}{suffix}", form.format(word))
    write(tmp_path / "README.txt", "About these recordings")
    assert labels(read(data=tmp_path)) == expected
    (tmp_path / f"bob/1{suffix}").unlink()
    assert "bob/1.wav: has no label file" in refusal(data=tmp_path)


def test_times_of_an_unknown_unit_are_refused(audio):
    write(audio.with_suffix(".txt"), "0 16000 yes")
    assert "a.txt:1: expected one line with the word" in refusal(train=audio.parent)


def test_labels_in_a_folder_of_their_own(tmp_path):
    record(tmp_path / "wav/a.wav", seconds=2)
    grid(tmp_path / "grids/a.TextGrid")
    assert spans(read(train=tmp_path)) == spans(read(train=tmp_path / "grids")) == SPANS
    (tmp_path / "wav").rename(tmp_path / "monday")
    assert "corpus.audio_folder" in refusal(train=tmp_path / "grids")
    assert spans(read(train=tmp_path / "grids", audio_folder=tmp_path / "monday")) == SPANS


def test_a_transcript_that_contradicts_its_folder_is_never_passed_over_in_silence(tmp_path):
    clean = labels(read(data=folder(tmp_path)))
    path = write(tmp_path / "no/ann_nohash_0.txt", "No.")
    assert labels(read(data=tmp_path)) == clean
    write(path, "yes")
    assert "--pattern '{word}/*.wav'" in refusal(data=tmp_path)
    assert "Label files that aren't read" in notes(read(data=tmp_path, pattern="{word}/*.wav"))
    path.unlink()
    for name, lines in {
        "metadata.csv": ["file_name,label", "no/ann_nohash_0.wav,yes"],
        "no/transcripts.txt": ["bob_nohash_0 stop", "bob_nohash_1 no"],
    }.items():
        assert "says that" in refusal(data=write(tmp_path / name, *lines) and tmp_path)
        (tmp_path / name).unlink()
    write(tmp_path / "no/ann_nohash_0.wrd", "0 1600 no")
    assert labels(read(data=tmp_path)) == clean
    write(tmp_path / "no/ann_nohash_1.json", '{"text": "yes"}')
    assert "ann_nohash_1.json: this transcript may give another word" in refusal(data=tmp_path)
