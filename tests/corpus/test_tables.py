import pytest

from isoword.errors import IsowordError
from isoword.tables.writing import write_table
from small_corpora import folder, labels, notes, read, record, refusal, write

ROWS = [f"{word}/{speaker}.wav,{word},{speaker}" for word in ("007", "nan") for speaker in ("ann", "bob")]
EXPECTED = [(f"{word}/{speaker}", word, speaker) for word in ("007", "nan") for speaker in ("ann", "bob")]


@pytest.fixture
def table(tmp_path):
    return folder(tmp_path, "{word}/{speaker}.wav", words=["007", "nan"], takes=1) / "table.csv"


@pytest.mark.parametrize(
    "lines",
    [
        ["path,word,speaker", *ROWS],
        ROWS,
        [line.replace(",", ";") for line in ["sep=,", "Path,WORD,Speaker", *ROWS]],
        [line.replace(",", "\t") for line in ["File name,Label,Speaker ID", *ROWS]],
        ["My recordings,,", ",,", "path,word,speaker", *ROWS[:2], ",,", "path,word,speaker", *ROWS[2:]],
        [f",{line},," for line in ["path,word,speaker", *ROWS]],
        ["path, word, speaker", *(row.replace(",", " , ").replace("/", "\\") for row in ROWS)],
        [",".join(f'"{cell}"' for cell in line.split(",")[::-1]) for line in ["path,word,speaker", *ROWS]],
        ["path,word,speaker,remark", *(f'{row},"loud,\nand fast"' for row in ROWS)],
        ["path,word,speaker", *ROWS[:3], ROWS[3].replace(",bob", ",Bob")],
    ],
)
def test_a_table_as_spreadsheets_save_it(table, lines):
    assert labels(read(data=write(table, *lines, end="\r\n", encoding="utf-8-sig"))) == EXPECTED


def test_a_pattern_gives_the_speakers_that_a_table_lacks(table):
    write(table, "path,word", *(row.rpartition(",")[0] for row in ROWS))
    assert labels(read(data=table, pattern="{speaker}.wav")) == EXPECTED


def test_the_split_column_is_followed_unless_a_split_is_asked_for(table):
    parts = ["Train", "test", "training", "dev"]
    write(table, "path,word,speaker,split", *map(",".join, zip(ROWS, parts, strict=True)))
    corpus = read(data=table)
    assert corpus.folds == [("main", [0, 2], [1])] and "marks them dev (1): nan/bob" in notes(corpus)
    assert read(train=table, test=table).folds == corpus.folds
    assert len(read(train=table).utterances) == 2
    assert read(data=table, split="leave-one-out").folds[0] == ("fold1", [1, 3], [0, 2])


def test_spans_of_one_recording_get_ids_of_their_own(tmp_path):
    record(tmp_path / "long.wav", seconds=2)
    lines = ["path;word;Start (s);End (s)", "long.wav;a;;0,5", "long.wav;b;0,5;0:01.25", "long.wav;a;1.25;"]
    corpus = read(train=write(tmp_path / "t.csv", *lines))
    assert [(utterance.id, utterance.duration_s) for utterance in corpus.utterances] == [
        ("long-00000000", 0.5),
        ("long-00000500", 0.75),
        ("long-00001250", 0.75),
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["path,word,speaker", *ROWS, "gone.wav,007,ann"], r"table.csv:6: .*gone.wav: missing audio"),
        (["path,word,speaker", *ROWS, "x.wav,,ann"], "table.csv:6: has no word"),
        (["path,word,speaker", *ROWS, ROWS[0]], "table.csv:6: duplicate id 007/ann, first at .*:2"),
        (["path,word,speaker", "x.wav,well, then,ann", *ROWS], "table.csv:2: has more cells"),
        (["path,word,speaker", 'x.wav,"well,ann', *ROWS], "table.csv:2: .*quote left open"),
        (["path,word,speaker,split", ROWS[0] + ",tset"], "table.csv:2: the split is 'tset'"),
        (["path,word,start_ms,end_ms", "x.wav,a,0,100"], "table.csv:1: can't tell the unit of 'start_ms'"),
        (["path,word,word", *ROWS], "table.csv:1: two columns are called word"),
        (["path,word,speeker", *ROWS], "table.csv:1: .*did you mean speaker"),
        (
            ["datei,wort,sprecher", *ROWS],
            "table.csv:1: a table needs a header with the columns path and word",
        ),
        (["path,word", "x.wav,\x1b[31mred"], "table.csv:2.*control character"),
        ([], "needs a header"),
    ],
)
def test_a_bad_table_names_the_line_and_the_cause(table, lines, message):
    with pytest.raises(IsowordError, match=message):
        read(data=write(table, *lines))


def test_a_workbook_is_to_be_saved_as_csv(tmp_path):
    assert "save this spreadsheet as CSV" in refusal(data=write(tmp_path / "t.xlsx", "PK"))


def test_stray_quotes_that_swallow_rows_are_refused(table):
    remarks = ['"loud', "", 'soft"', ""]
    write(table, "path,word,speaker,remark", *map(",".join, zip(ROWS, remarks, strict=True)))
    assert "table.csv:2: a quote left open" in refusal(data=table, skip_bad=True)
    write(table, "path,word,speaker,remark", *(f'{row},"loud, fast, near, odd,\nand so on"' for row in ROWS))
    assert labels(read(data=table)) == EXPECTED


def test_punctuation_makes_no_new_word(table):
    corpus = read(data=write(table, "path,word,speaker", *ROWS[:3], "nan/bob.wav,“Nan!”,bob"))
    assert labels(corpus) == EXPECTED and "without their punctuation (1)" in notes(corpus)


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("start,duration", "0.5,0.25"),
        ("offset,dur", "0.5,0.25"),
        ("onset,offset", "0.5,0.75"),
        ("tmin,tmax", "0.5,0.75"),
    ],
)
def test_each_way_of_giving_a_span(tmp_path, columns, cells):
    record(tmp_path / "a.wav", seconds=1)
    corpus = read(
        train=write(tmp_path / "t.csv", f"path,word,{columns}", f"a.wav,a,{cells}"), lexicon="letters"
    )
    assert corpus.utterances[0][4:7] == (0.5, 0.75, 0.25)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["path,word,start,length", "a.wav,a,0,1"], "can't tell the unit of 'length'"),
        (["path,word,from,to", "a.wav,a,0,1"], "can't tell the unit of 'from'"),
        (["path,word,StartMs,EndMs", "a.wav,a,0,1"], "'StartMs'"),
        (["path,word,start", "a.wav,a,0", "a.wav,b,1"], "need a column called end or duration"),
        (["path,label,text", "a.wav,happy,yes", "b.wav,happy,no"], "'label' and 'text' disagree"),
    ],
)
def test_a_column_that_could_change_the_meaning_is_refused(table, lines, message):
    assert message in refusal(data=write(table, *lines))


def test_recordings_are_found_in_the_usual_folders_or_where_the_user_says(tmp_path):
    clips = folder(tmp_path / "clips", "{word}/{speaker}.wav", words=["007", "nan"], takes=1)
    for table in (tmp_path / "validated.csv", tmp_path / "meta/validated.csv"):
        assert labels(read(data=write(table, "path,sentence,client_id", *ROWS))) == EXPECTED
    clips = clips.rename(tmp_path / "monday")
    message = refusal(data=table)
    assert "corpus.audio_folder" in message and "\n" not in message
    write(table, "path,word,speaker", *(f"C:\\Users\\me\\{row}" for row in ROWS))
    assert labels(read(data=table, audio_folder=clips)) == EXPECTED


@pytest.mark.parametrize("name", ["t.tsv", "t.csv"])
def test_a_written_table_comes_back(tmp_path, name):
    words = ["-ing", '"aba', "a, b", "=1+1"]
    write_table(
        tmp_path / name, ["path", "word"], [(record(tmp_path / f"{n}.wav"), w) for n, w in enumerate(words)]
    )
    assert [word for _, word, _ in labels(read(train=tmp_path / name))] == words
