import random
import re
import shutil
import subprocess

import jiwer
import pytest

from isoword.report.wer import wer_lines

WORDS = ["left", "right", "turn left", "turn right", "left turn", "go on", "on and on", "stop"]


@pytest.fixture
def answers():
    rng = random.Random(0)
    return [(rng.choice(WORDS), rng.choice([*WORDS, ""])) for _ in range(400)]


def counts(answers):
    """Errors, tokens, insertions, deletions and substitutions."""
    return [int(n) for n in re.findall(r"\d+", wer_lines(answers).splitlines()[0].split("[")[1])]


def test_the_lines_read_as_kaldis():
    answers = [("yes", "yes"), ("yes", "no"), ("no", ""), ("turn left", "turn right"), ("left", "turn left")]
    assert wer_lines(answers) == "%WER 66.67 [ 4 / 6, 1 ins, 1 del, 2 sub ]\n%SER 80.00 [ 4 / 5 ]"


def test_the_rate_equals_jiwers(answers):
    errors, tokens, *_ = counts(answers)
    assert errors / tokens == pytest.approx(jiwer.wer(*map(list, zip(*answers, strict=True))))


@pytest.mark.skipif(not shutil.which("sctk"), reason="needs sctk")
def test_the_counts_equal_sclites(answers, tmp_path):
    for name, words in zip(("ref", "hyp"), zip(*answers, strict=True), strict=True):
        (tmp_path / name).write_text("".join(f"{word} (s_{n})\n" for n, word in enumerate(words)))
    command = ["sctk", "sclite", "-r", "ref", "trn", "-h", "hyp", "trn", "-i", "rm", "-o", "rsum", "stdout"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    total = re.search(r"\| Sum .*", output)[0]
    _, tokens, _, sub, dels, ins, errors, wrong = map(int, re.findall(r"\d+", total))
    assert counts(answers) == [errors, tokens, ins, dels, sub]
    assert wer_lines(answers).endswith(f"[ {wrong} / 400 ]")
