import numpy as np
import pytest

from isoword.cli import main
from isoword.decoding.correction import correct
from isoword.decoding.scores import Scores

# The kl bias moves the threshold on yes - no from 0 to 3, which turns u3 into "no".
CLEAN = "utterance,speaker,yes,no\nu1,a,-1.5,-11.5\nu2,a,-2.5,-11.5\nu3,b,-9.5,-11.5\nu4,b,-12.5,-11.5\n"
LOGLIK = np.array([[-1.5, -11.5], [-2.5, -11.5], [-9.5, -11.5], [-12.5, -11.5]])
ANSWERS = [["u1", "yes", "0.9991", "0"], ["u2", "yes", "0.9975", "0"], ["u3", "no", "0.7311", "0"]]
ANSWERS += [["u4", "no", "0.982", "0"]]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Write `files`, run the command, and give its rows, or its message if it fails."""
    monkeypatch.chdir(tmp_path)

    def run(command, **files):
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        status, printed = main(["correct", *command.split()]), capsys.readouterr()
        return printed.err if status else [line.split("\t") for line in printed.out.splitlines()[1:]]

    return run


@pytest.mark.parametrize(
    "table",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "  "),
        CLEAN.replace(",", ";").replace(".", ",").replace("-", "−"),
        "\ufeff" + CLEAN.replace("\n", ",,\r\n,,,\r\n"),
        "Scores of model 3,,,\n\n" + CLEAN,
        CLEAN.replace("utterance,speaker", "ID,Speaker"),
        CLEAN.replace("utterance", ""),
        CLEAN.replace("utterance,", ""),
        CLEAN.replace("utterance", "clip"),
        "".join(f"{k - 1 if k else ''},{line}\n" for k, line in enumerate(CLEAN.splitlines())),
    ],
)
def test_tables_as_people_save_them(run, table):
    assert run("scores --bias kl", scores=table) == ANSWERS


def test_a_matrix_with_names_in_other_files(run):
    np.save("g.npy", LOGLIK)
    files = {"words": "yes\nno\n", "utt2spk": "u1 a\nu2 a\nu3 b\nu4 b\n"}
    assert run("g.npy --bias kl --words words --speakers utt2spk", **files) == ANSWERS


@pytest.mark.parametrize("header", ["", "0 1"])
def test_unnamed_rows_and_columns_count_from_zero(run, header):
    np.savetxt("g.txt", LOGLIK, header=header, comments="")
    assert [row[:2] for row in run("g.txt --bias kl")] == [["0", "0"], ["1", "0"], ["2", "1"], ["3", "1"]]


def test_a_class_may_be_called_speaker_or_nan(run):
    assert run("s --bias none", s="id,speaker,nan\nu,-1,-90\nv,-90,-1\nw,-inf,-inf\n") == [
        ["u", "speaker", "1.0", "0"],
        ["v", "nan", "1.0", "0"],
        ["w", "", "0.0", "0"],
    ]


def test_every_way_of_giving_speakers_and_scale_reaches_the_correction(run, tmp_path):
    rng = np.random.default_rng(0)
    who, ids = rng.integers(3, size=90), np.array([f"u{k:02}" for k in range(90)])
    said = 20 * np.eye(4)[rng.integers(4, size=90)]
    loglik = (said + rng.normal(0, 3, (90, 4)) + rng.normal(0, 6, (3, 4))[who]).astype(np.float32)
    speakers, words = np.array(["Ann Lee", "Bo Yu", "7"])[who], np.array(list("0123"))
    decision = correct(loglik, speakers=speakers, scale=0.25)
    assert not np.allclose(decision.confidence, correct(loglik, scale=0.25).confidence, atol=0.01)
    np.save("g.npy", loglik)
    for k in range(2):
        Scores(loglik[k::2], ids[k::2], words, speakers[k::2], np.full(45, 0.25)).save(tmp_path / f"{k}.npz")
    table = "id,0,1,2,3\n" + "".join(
        f"{u},{','.join(map(str, g))}\n" for u, g in zip(ids, loglik, strict=True)
    )
    pairs = "Speaker,id,age\n" + "".join(f"{speakers[k]},{ids[k]},30\n" for k in rng.permutation(90))
    for rows in (
        run("0.npz 1.npz"),
        run("g.npy --scale 0.25 --speakers s", s="\n".join(speakers)),
        run("t --scale 0.25 --speakers s", t=table, s=pairs),
    ):
        assert [int(row[1]) for row in rows] == decision.labels.tolist()
        assert [float(row[2]) for row in rows] == pytest.approx(decision.confidence, abs=1e-3)


def test_priors_change_the_answer(run):
    assert run("s --bias none --priors p", s="a,b\n-1,-1\n", p="a 1\nb 3\n") == [["0", "b", "0.75", "0"]]


def test_a_formula_stays_text_in_a_spreadsheet(run, tmp_path):
    run("s --out answers.csv", s="=1+1,b\n-1,-90\n")
    assert '"\'=1+1"' in (tmp_path / "answers.csv").read_text(encoding="utf-8")


def test_out_writes_a_table(run, tmp_path):
    run("s --bias kl --out answers.tsv", s=CLEAN)
    rows = [line.split("\t") for line in (tmp_path / "answers.tsv").read_text().splitlines()]
    assert rows == [["utterance", "word", "confidence", "cycle"], *ANSWERS]


@pytest.mark.parametrize(
    ("command", "files", "message"),
    [
        (
            "s",
            {"s": CLEAN.replace("-9.5", "oops")},
            "s:4: expected a score for each class, but 'oops' is not",
        ),
        (
            "s",
            {"s": CLEAN.replace("-9.5", "")},
            "s:4: expected a score for each class, but the cell is empty",
        ),
        ("s", {"s": CLEAN.replace("-9.5", "NaN")}, "s:4: nan is no log-likelihood"),
        ("s", {"s": CLEAN.replace("-9.5", '"-9,500"')}, "'-9,500' is ambiguous"),
        ("s", {"s": CLEAN.replace("-9.5,", "")}, "s:4: expected 4 cells, but found 3"),
        ("s", {"s": CLEAN.replace("u2", "u1")}, "the utterance 'u1' is there 2 times"),
        ("s", {"s": CLEAN.replace("yes", "no")}, "the class 'no' is there 2 times"),
        ("s", {"s": "a,b\n0.2,0.8\n0.5,0.5\n"}, "these are probabilities"),
        ("s", {"s": "a,b\n"}, "no rows of scores"),
        ("s", {"s": ""}, "no rows of scores"),
        ("s --out s", {"s": CLEAN}, "would overwrite an input"),
        ("s s", {"s": CLEAN}, "give one file"),
        ("s --bias best", {"s": CLEAN}, "unknown bias 'best'"),
        ("s --words w", {"s": CLEAN, "w": "yes\n"}, "w: there are 1 words for 2 columns"),
        ("s --speakers w", {"s": CLEAN, "w": "a\nb\n"}, "w: there are 2 speakers for 4 rows"),
        ("s --speakers w", {"s": CLEAN, "w": "u1 a\nu2 b\n"}, "2 utterances have no line, such as 'u3'"),
        ("s --speakers w", {"s": CLEAN, "w": "u1 a\nu1 b\nu3 a\nu4 a\n"}, "just one line"),
        ("g.npy", {"g.npy": "text"}, "g.npy: this is not a whole matrix"),
        ("g.npz", {"g.npz": "text"}, "g.npz: a .npz file must hold"),
        ("missing.npy", {}, "missing.npy: No such file"),
    ],
)
def test_bad_input_gets_a_message(run, command, files, message):
    assert message in run(command, **files)


def test_arrays_of_the_wrong_kind_get_a_message(run):
    np.save("row.npy", np.zeros(3))
    np.save("objects.npy", np.array([[{}]]), allow_pickle=True)
    np.savez("bare.npz", LOGLIK)
    assert "row.npy: the scores must be numbers, with a row for each utterance" in run("row.npy")
    assert "not a whole matrix of numbers" in run("objects.npy")
    assert "must hold the arrays loglik" in run("bare.npz")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("index,yes,no", "{n},{scores}"),
        (",Unnamed: 0,yes,no", "{n},{n},{scores}"),
        ("utterance,yes,no,label", "u{n},{scores},{label}"),
        ("y_true,yes,no", "{label}.0,{scores}"),
        ("id,word,yes,no", "{n},yes,{scores}"),
        ("", "100{n},{scores}"),
    ],
)
def test_ids_and_labels_are_no_classes(run, header, row):
    scores = ["-1.5,-11.5", "-12.5,-1.5", "-2.5,-9.5", "-8.5,-2.5"]
    table = "\n".join([header, *(row.format(n=n, scores=s, label=n % 2) for n, s in enumerate(scores))])
    assert [row[1] for row in run("s --bias none", s=table)] == (["yes", "no"] if header else ["0", "1"]) * 2


@pytest.mark.parametrize(
    "table",
    ["yes,no,fold\n-1.5,-2,1\n-2.5,-1,2", "-1.5,-2,0\n-2.5,-1,1", "yes,no,duration\n-1,-2,0.5\n-2,-1,0.7"],
)
def test_another_column_that_holds_no_scores_is_refused(run, table):
    assert "seems to hold no scores" in run("s", s=table)


@pytest.mark.parametrize("names", ["yes,no\n", "word\nyes\nno\n", '"yes",\nno,\n'])
def test_names_of_columns_as_spreadsheets_save_them(run, names):
    assert [row[1] for row in run("s --bias none --words w", s="-1,-2\n-2,-1", w=names)] == ["yes", "no"]
