import pytest

from small_corpora import labels, notes, read, record, refusal, write


@pytest.fixture
def mlf(tmp_path):
    for name in ("ann/a1.wav", "ann/a2.wav", "bob/a1.wav", "bob/b.sph"):
        record(tmp_path / name, seconds=1, format="NIST")
    return lambda *lines: write(
        tmp_path / "words.mlf", "#!MLF!#", *" | ".join(lines).split(" | "), end="\r\n"
    )


def test_labels_without_times(mlf):
    path = mlf(
        '"*/ann/a1.lab" | sil | 007 | sil | .',
        '"/elsewhere/bob/a1.lab" | turn | left | .',
        r'"*/b.lab" | s\303\255 | .',
    )
    corpus = read(train=path, pattern="{speaker}/*.wav")
    assert labels(corpus) == [
        ("ann/a1", "007", "ann"),
        ("bob/a1", "turn left", "bob"),
        ("bob/b", "sí", "bob"),
    ]
    assert "doesn't label (1): ann/a2.wav" in notes(corpus)


def test_timed_labels_are_segments(mlf):
    path = mlf('"*/b.lab" | 0 1000000 sil | 1000000 4000000 yes -512.25 | 5000000 10000000 no | .')
    assert [(u.id, u.word, u.start_s, u.end_s) for u in read(train=path).utterances] == [
        ("bob/b-00000100", "yes", 0.1, 0.4),
        ("bob/b-00000500", "no", 0.5, 1.0),
    ]


def test_the_first_wildcard_that_fits_gives_the_label(mlf):
    corpus = read(train=mlf('"*/a?.lab" | yes | .', '"*/*.lab" | no | .'))
    assert [word for _, word, _ in labels(corpus)] == ["yes", "yes", "yes", "no"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('"*/gone.lab" | yes | .', "words.mlf:2: missing audio"),
        ('"*/a1.lab" | yes | .', "words.mlf:2: */a1.lab may be ann/a1.wav or bob/a1.wav"),
        ('"*/b.lab" | sil | .', "words.mlf:2: has no word"),
        ('"*/b.lab" | yes | "*/a2.lab" | no | .', "words.mlf:4: a line with one full stop"),
        ('"*/b.lab" | 0.1 0.5 yes | .', "words.mlf:3: expected a word, after two whole times"),
        ('"*/b.lab" | 0 900000 y -80.5 yes | .', "words.mlf:3: has several levels"),
        ('"*/*.lab" -> "labels"', "words.mlf:2: expected a file name"),
    ],
)
def test_a_bad_label_file_names_the_line(mlf, text, message):
    assert message in refusal(train=mlf(text))


def test_a_start_alone_ends_where_the_next_label_starts(mlf):
    path = mlf("'*/b.lab' | 0 sil | 1000000 'turn left' | 4000000 sp | 5000000 'em | .")
    assert [(u.word, u.start_s, u.end_s) for u in read(train=path).utterances] == [
        ("turn left", 0.1, 0.4),
        ("'em", 0.5, None),
    ]


def test_a_wildcard_counts_before_an_exact_entry_below_it(mlf):
    corpus = read(train=mlf('"*/a?.lab" | yes | .', '"*/a2.lab" | stop | .', '"*/b.lab" | no | .'))
    assert [word for _, word, _ in labels(corpus)] == ["yes", "yes", "yes", "no"]
    assert "words.mlf:5, after" in notes(corpus)


@pytest.mark.parametrize("text", ["0 1000000 y yes | 1000000 2000000 e", "y yes | e | s"])
def test_phones_with_their_words_are_refused(mlf, text):
    assert "words.mlf:3: has several levels" in refusal(train=mlf(f'"*/b.lab" | {text} | .'))


def test_waveforms_in_a_folder_beside_the_labels(tmp_path):
    for word in ("no", "yes"):
        record(tmp_path / f"wav/{word}.htk", format="HTK")
    (tmp_path / "wav/features.htk").write_bytes(bytes(8) + b"\0\x34\0\6" + bytes(52))
    corpus = read(train=write(tmp_path / "labels/a.mlf", "#!MLF!#", '"*/no.lab"\nno\n.', '"*/*.lab"\nyes\n.'))
    assert labels(corpus) == [("no", "no", ""), ("yes", "yes", "")]
