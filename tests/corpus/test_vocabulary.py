import pytest

from isoword.corpus.limits import MAX_WORD_LENGTH
from isoword.corpus.vocabulary import read_vocabulary, read_words
from isoword.errors import IsowordError
from small_corpora import write


@pytest.mark.parametrize(
    "lines",
    [
        ["zero", "turn left", "007", "Zero"],
        ["zero,turn left,007"],
        ["zero\tturn left\t007"],
        ['"zero";;', ";;", "turn left;;", "007;;"],
        ["My list,,", "id,Word,count", "1,zero,5", "2,turn left,6", "3,007,7"],
        ["# digits", "zero", "turn left", "007"],
    ],
)
def test_a_list_as_people_save_it(tmp_path, lines):
    assert read_vocabulary(write(tmp_path / "w", *lines)) == ["zero", "turn left", "007"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["word", "zero"], "w:1: 'word' looks like a heading"),
        (["My list", "", "Words", "zero"], "w:3: 'Words' looks like a heading"),
        (["My list", "", "zero", "one"], "w:1: 'My list' looks like a title"),
        (["zero,1", "one,2"], "w:1: this line has 2 cells"),
        (["zero 12", "one 7"], "w:1: expected one word a line"),
        (["zero one two"], "w:1: expected one word a line"),
        (["a" * (MAX_WORD_LENGTH + 1)], "w:1: .* the limit is 300"),
        ([",,"], "is empty"),
    ],
)
def test_a_doubtful_list_is_refused(tmp_path, lines, message):
    with pytest.raises(IsowordError, match=message):
        read_vocabulary(write(tmp_path / "w", *lines))


def test_quotes_or_the_model_settle_a_doubt(tmp_path):
    words = ["word", "yes, please", "Polish", "polish"]
    assert read_vocabulary(write(tmp_path / "w", *words), known=words) == words
    assert read_vocabulary(write(tmp_path / "w", '"word"', '"yes, please"')) == words[:2]
    assert read_words(write(tmp_path / "w", "room 1", "", "room 1")) == [(1, "room 1"), (3, "room 1")]
