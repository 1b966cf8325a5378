import base64
import csv
import html
import io
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile

from generated_run import finish, write_scores, write_summary
from isoword.decoding.scores import Scores
from isoword.stages import hypotheses, report

ODD_WORDS = ["<b>", "=1+1", "007", "nan", "$x^{$", "turn left", 'a,"b', "שלום", "</table><script>", "{{x}}"]
SPEAKERS = ["<i>", "@s", "c", "d", "e", "f"]
FEW = {"correction.biases": ["kl"], "correction.iterations": 1, "refine.systems": ["mle"]}

# Runs in a frame beside the page, and leaves what the browser made of the page in its own title.
PROBE = """<!doctype html><meta charset="utf-8"><iframe src="index.html" width="%d"></iframe><script>
onload = async () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  all("details").forEach(details => details.open = true);
  document.title = JSON.stringify({
    images: all("img").map(image => image.naturalWidth > 0),
    clips: all("audio").map(audio => audio.error === null),
    words: all("#confusion-table bdi").map(cell => cell.textContent),
    injected: all("script, table b, table i").length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    deadLinks: all("a").filter(link => !page.querySelector(link.hash)).length,
    fetched: frames[0].performance.getEntriesByType("resource").length,
  });
};
</script>"""


def read_csv(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def error_rates(folder):
    rows = read_csv(folder / "error_rates.tsv", delimiter="\t")
    return {(r["system"], r["adaptation"], r["correction"], int(r["vocabulary"])): r for r in rows}


def page_of(folder):
    return (folder / "index.html").read_text(encoding="utf-8")


def cells(folder, name):
    table = re.search(f'<table id="{name}">.*?</table>', page_of(folder), re.DOTALL)[0]
    rows = (re.findall(r"<t[hd]\b.*?>(.*?)</t[hd]>", row, re.DOTALL) for row in table.split("<tr")[1:])
    return [[html.unescape(re.sub("<.*?>", "", cell)).strip() for cell in row] for row in rows]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    soundfile.write(out / "audio.wav", 0.5 * np.sin(np.arange(7 * 8000)), 8000)
    outputs, config = write_scores(
        out,
        ODD_WORDS,
        speakers=SPEAKERS,
        folds=2,
        margin=8,
        overrides={"report.audio_examples": 3, "correction.balanced": True},
        synthetic=True,
        skipped=["text:3: <b> has no audio"],
        notes=["two homophones"],
    )
    write_summary(outputs.base("f1"), ["monophone"], unused=["too-short"])
    finish(outputs, config)
    return outputs, config


@pytest.fixture
def folder(run):
    return run[0].report


def test_error_rates_has_the_fixed_header_and_one_row_for_each_case(folder):
    header, *lines = (folder / "error_rates.tsv").read_text().splitlines()
    assert (
        header == "system\tadaptation\tcorrection\tvocabulary\terrors\tutterances\terror_pct\tci_low\tci_high"
    )
    rates = error_rates(folder)
    assert len(lines) == len(rates) == (4 * 12 + 1) * 3
    for row in rates.values():
        assert row["utterances"] == "180"
        assert float(row["error_pct"]) == pytest.approx(int(row["errors"]) / 1.8, abs=1e-4)
        assert float(row["ci_low"]) <= float(row["error_pct"]) <= float(row["ci_high"])


def test_first_pass_errors_are_pooled_over_folds_and_grow_with_the_vocabulary(run, folder):
    scores = Scores.load([run[0].scores(fold, "mmi", "none", 0) for fold in ("f0", "f1")])
    wrong = scores.loglik.argmax(axis=1) != np.arange(180) // 3 % 10
    errors = [int(error_rates(folder)["mmi", "none", "none", size]["errors"]) for size in (2, 4, 10)]
    assert errors[0] < errors[1] < errors[2] == wrong.sum()


def test_every_file_gives_the_same_errors(folder):
    errors = int(error_rates(folder)["sat", "fmllr", "auto", 10]["errors"])
    assert len(read_csv(folder / "errors.csv")) == errors
    assert sum(int(row["errors"]) for row in read_csv(folder / "speakers.csv")) == errors
    assert sum(int(row["errors"]) for row in read_csv(folder / "confusions.csv")) == errors
    line = f"%SER {errors / 1.8:.2f} [ {errors} / 180 ]"
    assert line in (folder / "summary.txt").read_text()
    assert line in page_of(folder)
    assert sum(int(row["errors"]) for row in read_csv(folder / "words.csv")) == errors
    assert sum(int(row["given_wrongly"]) for row in read_csv(folder / "words.csv")) == errors
    alone = int(error_rates(folder)["sat", "single", "none", 10]["errors"])
    assert sum(int(row["errors_alone"]) for row in read_csv(folder / "words.csv")) == alone
    assert re.findall("<strong>(.*?)%", page_of(folder))[:2] == [f"{alone / 1.8:.2f}", f"{errors / 1.8:.2f}"]


def test_what_a_builder_needs_comes_before_the_papers_tables_which_are_folded(folder):
    page = page_of(folder)
    sections = re.findall('<section id="(.*?)"', page)
    assert sections[:5] == ["answer", "words", "confusions", "suspects", "thresholds"]
    assert sections[-1] == "experiments"
    assert '<details class="folded" id="corrections">' in page
    assert "all 10 words of the model" in page


def test_a_threshold_loses_and_catches_what_the_hypotheses_say(run, folder):
    hypotheses.run(*run)
    rows = read_csv(run[0].hypotheses, delimiter="\t")
    right = np.array([row["word"] == sorted(ODD_WORDS)[n // 3 % 10] for n, row in enumerate(rows)])
    rejected = np.array([float(row["confidence"]) < 0.5 for row in rows])
    shown = [row for row in cells(folder, "threshold-table") if row[2] == "0.5"][-1]
    shares = (rejected[right], rejected[~right], ~right[~rejected])
    assert shown[3:] == [f"{100 * share.mean():.1f}" for share in shares]


def test_suspects_are_ranked_and_a_label_that_was_recognised_is_no_other_word(folder):
    rows = read_csv(folder / "suspects.csv")
    evidence = [float(row["evidence"]) for row in rows]
    assert len(rows) == 180 and evidence == sorted(evidence, reverse=True)
    assert all(bool(row["why"]) == (nats > 0) for row, nats in zip(rows, evidence, strict=True))
    errors = {row["utterance"] for row in read_csv(folder / "errors.csv")}
    assert {row["utterance"] for row in rows if row["why"] == "another word"} <= errors
    assert cells(folder, "suspect-table")[1][0].startswith("u000179")


def test_the_report_names_its_list_and_counts_words_outside_it(tmp_path):
    fields = {"word_list": "/lists/<b>.txt", "listed_words": ["b", "c", "unsaid"]}
    folder = finish(*write_scores(tmp_path, "abc", margin=500, overrides=FEW, **fields))
    assert error_rates(folder)["sat", "single", "none", 3]["errors"] == "18"
    page = page_of(folder)
    assert 'the 3 words of <bdi title="/lists/&lt;b&gt;.txt">&lt;b&gt;.txt' in page
    assert "never says 1 of them" in page and "not on that list in 18 test utterances" in page
    assert "/lists/<b>.txt" in (folder / "summary.txt").read_text()


def test_significance_is_against_the_mle_first_pass(folder):
    rates = error_rates(folder)
    for row in read_csv(folder / "significance.csv"):
        size = int(row["vocabulary"])
        own = rates[row["system"], row["adaptation"], row["correction"], size]
        gain = int(rates["mle", "none", "none", size]["errors"]) - int(own["errors"])
        assert int(row["mended"]) - int(row["broken"]) == gain


@pytest.mark.parametrize(
    ("table", "biases"),
    [
        ("table-1-mle-none", ["sign", "tanh", "atan", "sigmoid-1"]),
        ("table-2-mle-none", ["sigmoid-0.1", "sigmoid-1", "sigmoid-10", "sigmoid-100", "kl"]),
        ("table-3-mle-none", ["pooled", "auto", "balanced"]),
    ],
)
def test_the_papers_tables(folder, table, biases):
    rates = error_rates(folder)
    assert cells(folder, table)[1:] == [
        [str(size), *(f"{float(rates['mle', 'none', b, size]['error_pct']):.2f}" for b in ["none", *biases])]
        for size in (2, 4, 10)
    ]


def test_the_steps_end_in_the_recommended_system_and_balanced_is_no_headline(folder):
    names = [row[0] for row in cells(folder, "step-table")[1:]]
    assert names == ["MLE", "SAT", "SAT + fMLLR", "SAT + fMLLR + auto", "SAT, each utterance alone"]
    opening = page_of(folder).split('id="setup"')[0]
    assert "balanced" not in opening + (folder / "summary.txt").read_text()


def test_synthetic_speech_is_labelled_everywhere(folder):
    plots = sorted(folder.glob("*.svg"))
    assert [plot.stem for plot in plots] == ["confidence", "error_rates", "iterations", "training"]
    for plot in plots:
        assert "Synthetic speech" in "".join(ElementTree.parse(plot).getroot().itertext())
    assert all("Synthetic speech" in text for text in re.findall("<caption>.*", page_of(folder)))
    assert "synthetic speech" in (folder / "summary.txt").read_text()


def test_what_was_left_out_is_listed(folder):
    findings = ["text:3: <b> has no audio", "too-short", "two homophones"]
    assert [row["finding"] for row in read_csv(folder / "corpus_findings.csv")] == findings
    assert all(f"<li>{html.escape(finding)}</li>" in page_of(folder) for finding in findings)


def test_words_stay_text_in_spreadsheets(folder):
    assert {row["said"] for row in read_csv(folder / "errors.csv")} == {*ODD_WORDS, "'=1+1"} - {"=1+1"}
    assert "'@s" in {row["speaker"] for row in read_csv(folder / "speakers.csv")}


def test_clips_are_short_audio(folder):
    clips = re.findall(r'data:audio/wav;base64,([^"]*)', page_of(folder))
    assert [soundfile.info(io.BytesIO(base64.b64decode(clip))).duration for clip in clips] == [5, 5, 5]


def test_a_second_report_has_the_same_bytes(run, folder):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    report.run(*run)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_page_in_chromium_on_a_narrow_screen(folder, tmp_path):
    shutil.copy(folder / "index.html", tmp_path)  # alone, since it must need no other file
    (tmp_path / "probe.html").write_text(PROBE % 400)
    flags = [
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--allow-file-access-from-files",
    ]
    command = ["chromium", *flags, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    browser = subprocess.run([*command, (tmp_path / "probe.html").as_uri()], capture_output=True, timeout=120)
    seen = json.loads(html.unescape(re.search("<title>(.*)</title>", browser.stdout.decode())[1]))
    assert {"<b>", "=1+1"} <= set(seen.pop("words")) <= set(ODD_WORDS)
    assert seen == {
        "images": [True] * 4,
        "clips": [True] * 3,
        "injected": 0,
        "overflow": 0,
        "deadLinks": 0,
        "fetched": 0,
    }


def test_a_rerun_removes_its_stale_plot_and_no_other_file(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "report")
    (tmp_path / "report" / "mine.svg").touch()
    rerun = finish(*write_scores(tmp_path, "abc", margin=5, overrides=FEW))
    assert {plot.stem for plot in rerun.glob("*.svg")} == {"confidence", "error_rates", "mine", "training"}
    assert "<audio" not in page_of(rerun)
    assert "Synthetic" not in page_of(rerun)


def test_no_errors_and_no_speakers(tmp_path):
    folder = finish(*write_scores(tmp_path, "ab", speakers=[""], takes=50, margin=500, overrides=FEW))
    row = error_rates(folder)["sat", "fmllr", "auto", 2]
    assert (row["errors"], row["ci_low"], row["ci_high"]) == ("0", "0.0000", "3.6217")
    assert "made no errors" in page_of(folder)
    assert "speakers unknown" in page_of(folder)


def test_one_utterance_and_one_system_without_mle_or_corrections(tmp_path):
    overrides = {
        "refine.systems": [],
        "recommended.system": "mmi",
        "recommended.correction": "none",
        "correction.biases": [],
    }
    folder = finish(*write_scores(tmp_path, "a", speakers=1, takes=1, overrides=overrides))
    assert list(error_rates(folder)) == [("mmi", "none", "none", 1), ("mmi", "single", "none", 1)]
    assert [row[0] for row in cells(folder, "step-table")[1:]] == ["MMI", "MMI, each utterance alone"]


def test_the_page_stays_small_with_many_speakers_and_findings(tmp_path):
    skipped = [f"wav.scp:{n}: missing" for n in range(20_000)]
    overrides = FEW | {"recommended.correction": "none", "correction.biases": []}
    run = write_scores(tmp_path, "abcd", speakers=3000, takes=1, overrides=overrides, skipped=skipped)
    folder = finish(*run)
    assert len(page_of(folder)) < 500_000
    assert len(read_csv(folder / "speakers.csv")) == 3000
    assert len(read_csv(folder / "corpus_findings.csv")) == 20_000
