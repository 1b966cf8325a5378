import runpy
import sys
from pathlib import Path

import numpy as np

from isoword.config import load_config, save_config
from isoword.corpus.manifest import Corpus, Fold, Utterance
from isoword.decoding.scores import Scores
from isoword.outputs import Outputs

SCRIPT = Path(__file__).parents[2] / "scripts" / "correction_safety.py"


def test_the_table_shows_what_balancing_costs_on_skewed_subsets(tmp_path, monkeypatch, capsys):
    outputs, truth, words = Outputs(tmp_path), np.arange(80) % 4, np.array(list("abcd"))
    ids, speakers = np.array([f"u{k:02}" for k in range(80)]), np.repeat(["p", "q"], 40)
    utterances = [Utterance(*row, "") for row in zip(ids, words[truth], speakers, strict=True)]
    Corpus(utterances, [Fold("test", [], list(range(80)))], 8000).save(outputs.corpus)
    save_config(load_config(overrides={"recommended.system": "mle"}), outputs.config)
    loglik = 9 * np.eye(4)[truth] + np.random.default_rng(0).normal(size=(80, 4))
    Scores(loglik, ids, words, speakers, np.ones(80)).save(outputs.scores("test", "mle", "none", 0))

    monkeypatch.setattr(sys, "argv", ["safety", str(tmp_path), "--bias", "balanced", "--subsets", "5"])
    runpy.run_path(str(SCRIPT), run_name="__main__")
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines()[2:]]
    change = {row[2]: float(row[5]) for row in rows}
    assert change["all"] == change["1 utterance"] == 0
    assert change["half the words never said"] > 30
