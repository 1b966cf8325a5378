import pytest

from isoword.corpus.priors import read_priors
from isoword.errors import IsowordError


def read(tmp_path, text, words=("word", "turn left", "007")):
    (tmp_path / "priors").write_text(text, encoding="utf-8", newline="")
    return read_priors(tmp_path / "priors", words).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "word 2\nturn left 1\n007 1\n",
        "007\t1\nother\t90\nTurn  Left\t1\nWORD\t2\n",
        "\ufeffCounts for 2024,\r\n,\r\nword,weight\r\nword,0.5\r\nturn left,0.25\r\n007,0.25\r\n",
        "word;0,5\nturn left;0,25\n007;0,25\n",
        "word,50%\nturn left,25%\n007,25%\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == [0.5, 0.25, 0.25]


def test_classes_that_differ_only_in_case_keep_their_own_weights(tmp_path):
    assert read(tmp_path, "a 1\nA 3\n", ["A", "a"]) == [0.75, 0.25]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word 1\n007 1\n", "1 of 3 have none, such as 'turn left'"),
        ("word 1\n007 -2.3\n", "priors:2: the weight of '007' must be 0 or more"),
        ("word 1\n007 many\n", "priors:2: .* 'many' is not a plain number"),
        ("word\t1\n007\t1,200\n", "priors:2: .* write 1200 or 1.200"),
        ("word;0,5\n007;1.200\n", "priors:2: .* other numbers have a decimal comma"),
        ("word 1\nWord 2\n", "priors:2: 'Word' has a weight already"),
        ("word 0\nturn left 0\n007 0\n", "all the words have the weight 0"),
    ],
)
def test_bad_tables_get_a_message(tmp_path, text, message):
    with pytest.raises(IsowordError, match=message):
        read(tmp_path, text)


def test_the_weight_is_found_by_its_heading_and_never_guessed(tmp_path):
    assert read(tmp_path, "rank,word,count\n1,word,2\n2,turn left,1\n3,007,1\n") == [0.5, 0.25, 0.25]
    with pytest.raises(IsowordError, match="priors:1: this line has several numbers"):
        read(tmp_path, "word,1,2\nturn left,2,1\n007,3,1\n")
