import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isoword.corpus.text import word_key
from isoword.errors import IsowordError
from isoword.tables.reading import read_lines, read_table
from small_corpora import write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_keep_their_numbers(tmp_path, encoding, end):
    path = write(tmp_path / "a", "één", "", " \t", "two  ", end=end, encoding=encoding)
    assert read_lines(path) == [(1, "één"), (4, "two")]


def test_a_legacy_encoding_is_refused_at_its_line(tmp_path):
    with pytest.raises(IsowordError, match=r"a:2: .*save it as UTF-8"):
        read_lines(write(tmp_path / "a", "tea", "café", encoding="cp1252"))


def test_a_table_has_its_title_but_no_empty_rows_or_separator_hint(tmp_path):
    path = write(tmp_path / "a", "sep=;", "Takes, by day", ";;", "a;b;c", '1,5;"x;y"; 2,5 ')
    assert read_table(path) == [(2, ["Takes, by day"]), (4, ["a", "b", "c"]), (5, ["1,5", "x;y", "2,5"])]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.lists(st.from_regex(r'[aé7][a ,;"|]{0,3}[bя]', fullmatch=True), min_size=2, max_size=2), max_size=5
    ),
    st.sampled_from(",;\t"),
)
def test_a_table_comes_back_as_the_csv_module_wrote_it(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([["path", "word"], *rows])
    assert [cells for _, cells in read_table(path)] == [["path", "word"], *rows]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Seven", "seven"),
        ("caf\u00e9", "cafe\u0301"),
        ("turn  left", "Turn_Left"),
        ("don't", "don’t"),
        ("ΝΑΙΣ", "ναις"),
        ("İki", "iki"),
        ("ﾊｲ", "ハイ"),
        ("לא\u200f", "לא"),
    ],
)
def test_spellings_of_one_word_share_a_key(one, other):
    assert word_key(one) == word_key(other)


@pytest.mark.parametrize(("one", "other"), [("007", "7"), ("Maße", "Masse"), ("má", "mà"), ("a b", "ab")])
def test_different_words_do_not(one, other):
    assert word_key(one) != word_key(other)
