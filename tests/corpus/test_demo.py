import shutil
from collections import defaultdict
from pathlib import Path

import pytest

from isoword.corpus import manifest, prepare
from isoword.shipped import PACKAGE
from small_corpora import read, settings


@pytest.fixture(scope="module")
def demo():
    return read()


def test_the_demo_has_the_papers_shape(demo):
    train, test = ([demo.utterances[i] for i in side] for side in demo.fold("main")[1:])
    voices = defaultdict(set)
    for utterance in test:
        voices[utterance.word].add(utterance.speaker)
    assert len(voices) == 600 and min(map(len, voices.values())) >= 4
    assert not voices.keys() & {utterance.word for utterance in train}
    assert len({utterance.speaker for utterance in train}) >= 12
    assert demo.sample_rate == 8000 and demo.synthetic
    assert demo.notes == []  # so no homophone in its list, shared speaker, unseen phone or clipping


def test_the_demo_is_at_most_6_mb():
    assert sum(path.stat().st_size for path in (PACKAGE / "demo").rglob("*")) <= 6_000_000


def test_a_moved_installation_has_the_same_demo(demo, tmp_path, monkeypatch):
    before = prepare.fingerprint(settings())
    demo.save(tmp_path / "corpus.json")
    moved = shutil.copytree(PACKAGE / "demo", tmp_path / "isoword/demo")
    for module in (manifest, prepare):
        monkeypatch.setattr(module, "PACKAGE", moved.parent)
    paths = {"train": moved / "train", "test": moved / "test", "lexicon": moved / "lexicon.txt"}
    paths["words"] = moved / Path(demo.word_list).name
    assert prepare.fingerprint(settings(**paths)) == before
    assert Path(manifest.Corpus.load(tmp_path / "corpus.json").utterances[0].source).is_relative_to(moved)
