import pytest

from isoword.corpus.lexicon import as_lexicon, pronounce, read_lexicon, spell
from isoword.errors import IsowordError
from small_corpora import append, kaldi, notes, read, refusal, write

EXPECTED = {"either": [("IY", "DH", "ER"), ("AY", "DH", "ER")], "no": [("N", "OW")]}
FORMS = {
    "kaldi": ["either IY DH ER", "no\tN OW", "", "either AY DH ER", "no N OW"],
    "lexiconp": ["either 1 IY DH ER", "either 0.25 AY DH ER", "no 1.0 N OW #1"],
    "cmudict": [";;; a comment", "either  IY1 DH ER0", "either(2)  AY1 DH ER0 # british", "no  N OW1"],
    "htk": ["either [either] 0.7 IY DH ER sp", '"either"\t[]\tAY DH ER sil', "no [NO] N\tOW sp", "no N OW"],
    "tabs": ["either\tIY\tDH\tER", "either\t0.9\t0.1\t1.0\t1.0\tAY DH ER", "no\tN OW"],
    "table.csv": ["word;phones", "either;IY DH ER", "either;AY DH ER", "no;N OW"],
    "table.txt": ["Word,Pronunciation", "either,IY DH ER", "either,AY DH ER", "no,N OW"],
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_lexicon(tmp_path, form):
    assert read_lexicon(write(tmp_path / form, *FORMS[form], end="\r\n", encoding="utf-8-sig")) == EXPECTED


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["sin s I n", "sheen S i n"], {"sin": [("s", "I", "n")], "sheen": [("S", "i", "n")]}),
        (["妈 m a1", "马 m a3"], {"妈": [("m", "a1")], "马": [("m", "a3")]}),
        (["eux 2", "oeuf 9 f", "ы 1 j"], {"eux": [("2",)], "oeuf": [("9", "f")], "ы": [("1", "j")]}),
        (
            ["007 b o", "nan n a", "null n u"],
            {"007": [("b", "o")], "nan": [("n", "a")], "null": [("n", "u")]},
        ),
        (["turn left\tt l", '"go on" g n'], {"turn left": [("t", "l")], "go on": [("g", "n")]}),
        ([r"caf\303\251 k e", r"\'em @ m"], {"café": [("k", "e")], "'em": [("@", "m")]}),
        (["#sign s", "# h", "# A comment"], {"#sign": [("s",)]}),
    ],
)
def test_words_and_phones_stay_as_they_are_meant(tmp_path, lines, expected):
    assert read_lexicon(write(tmp_path / "lexicon", *lines)) == expected


def test_every_word_without_phones_is_listed(tmp_path):
    with pytest.raises(IsowordError, match=r"(?s)lexicon:1: 'a' has no phones.*lexicon:3: 'c'"):
        read_lexicon(write(tmp_path / "lexicon", "a", "b B", "c"))


def test_a_word_is_found_in_any_case_or_token_by_token():
    lexicon = {"TURN": [("t",)], "LEFT": [("l",), ("L",)]}
    assert pronounce(["turn", "Turn left", "turn right"], lexicon) == {
        "turn": [("t",)],
        "Turn left": [("t", "l"), ("t", "L")],
    }


def test_a_phrase_of_the_corpus_needs_no_tab(tmp_path):
    lexicon = write(tmp_path / "lexicon", "turn left t l", "stop s", "unused u")
    corpus = read(train=kaldi(tmp_path / "k", words=["turn left", "stop"]), lexicon=lexicon)
    assert corpus.lexicon == {"turn left": [("t", "l")], "stop": [("s",)], "unused": [("u",)]}


@pytest.mark.parametrize(
    ("word", "letters"),
    [
        ("Don't go", "d o n t g o"),
        ("cafe\u0301", "c a f é"),
        ("Да", "д а"),
        ("नहीं", "न ह \u0940 \u0902"),
        ("네", "\u1102 \u1166"),
        ("007", "0 0 7"),
        ("+", "+"),
    ],
)
def test_spelling(word, letters):
    assert spell(word) == tuple(letters.split())


def test_letters_model_words_that_training_never_has(tmp_path):
    train = kaldi(tmp_path / "train", words=["tan", "ten"])
    test = kaldi(tmp_path / "test", words=["Net", "tax"], speakers=["cy"])
    corpus = read(train=train, test=test, lexicon="letters")
    assert corpus.spelled and corpus.lexicon["Net"] == [("n", "e", "t")]
    assert f"generic phone stands in (1): x in tax at {test}/text:2" in notes(corpus)


def test_a_word_not_in_the_lexicon_stops_the_run_at_its_line(tmp_path):
    lexicon = write(tmp_path / "lexicon", "NO n o", "YES j e s")
    assert "text:2: 'stop' isn't in the lexicon" in refusal(train=kaldi(tmp_path / "k"), lexicon=lexicon)
    assert read(train=tmp_path / "k", lexicon=append(lexicon, "STOP s t")).lexicon["stop"] == [("s", "t")]


def test_homophones_are_a_note(tmp_path):
    lexicon = write(tmp_path / "lexicon", "no n o", "know n o", "yes j")
    corpus = read(data=kaldi(tmp_path / "k", words=["know", "no", "yes"]), lexicon=lexicon)
    assert f"know = no at {tmp_path}/k/text:2" in notes(corpus)


def test_case_makes_two_words_only_if_the_lexicon_says_so(tmp_path):
    root = kaldi(tmp_path / "k", words=["Polish", "polish", "Yes", "yes"])
    corpus = read(train=root, lexicon=write(tmp_path / "lexicon", "Polish p o", "polish p a", "YES j"))
    assert {utterance.word for utterance in corpus.utterances} == {"Polish", "polish", "yes"}


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("mixed", ["zero 1 {z}", "two {t}"]),
        ("exponent", ["zero 5e-05 {z}", "two 1 {t}"]),
        ("counts", ["zero 120 {z}", "two 86 {t}"]),
        ("trailing", ["zero {z} 120", "two {t} 0.5"]),
        ("tabs", ["zero\t{z}\t120", "two\t{t}\t3"]),
        ("header", ["word pronunciation", "zero {z}", "two {t}"]),
        ("commas.txt", ["zero,{z}", "two,{t}"]),
        ("slashes", ["zero\t/{z}/", "two\t[{t}]"]),
        ("one-column.csv", ['"zero {z}",,', "two {t},,"]),
        ("counts.csv", ["word,phones,frequency", "zero,{z},120", "two,{t},40"]),
        ("any.csv", ["My words;;", "IPA;Notes;Word", "{z};a digit, 0;zero", "{t};;two"]),
    ],
)
@pytest.mark.parametrize(("z", "t"), [("Z IH R OW", "T UW"), ("z i r o", "t u")])
def test_numbers_and_other_columns_never_become_phones(tmp_path, name, lines, z, t):
    path = write(tmp_path / name, *(line.format(z=z, t=t) for line in lines))
    assert read_lexicon(path) == {"zero": [tuple(z.split())], "two": [tuple(t.split())]}


def test_tones_stay_and_what_may_be_either_is_refused(tmp_path):
    assert read_lexicon(write(tmp_path / "a", "ma m a 55", "er 1.0 @ 4"))["er"] == [("@", "4")]
    assert read_lexicon(tmp_path / "a")["ma"] == [("m", "a", "55")]
    with pytest.raises(IsowordError, match="a:2: 4 may be a phone, or a count"):
        read_lexicon(write(tmp_path / "a", "ma m a 980", "er @ 4"))
    with pytest.raises(IsowordError, match=r"a.csv:1: can't tell which of 'n o' and 'adverb'"):
        read_lexicon(write(tmp_path / "a.csv", "no,n o,adverb"))


def test_a_line_that_is_not_utf8_matters_only_if_it_may_be_needed(tmp_path):
    path = write(tmp_path / "lexicon", "DÉJÀ D EY2", "NO N OW1", "YES Y EH1 S", encoding="latin-1")
    corpus = read(train=kaldi(tmp_path / "k", words=["no", "yes"]), lexicon=path)
    assert corpus.lexicon["no"] == [("N", "OW")] and "lexicon:1" in notes(corpus)
    with pytest.raises(IsowordError, match=r"lexicon:1: .*save it as UTF-8"):
        read_lexicon(path, phrases=["déjà", "no"])


def test_a_mapping_loses_its_stress_marks_as_a_file_does():
    assert as_lexicon({"no": ["N OW1", ["N", "OW0"]]}) == {"no": [("N", "OW")]}
    assert as_lexicon({"er": ["er2"]}, phones=["m", "a1", "er2"]) == {"er": [("er2",)]}


def test_a_words_length_has_a_limit(tmp_path):
    assert "text:2: the word 'aaa" in refusal(
        train=kaldi(tmp_path, words=["no", "a" * 301]), lexicon="letters"
    )
    with pytest.raises(IsowordError, match="301 phones; the limit is 300"):
        pronounce(["a"], {"a": [("a",) * 301]})
