import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import isoword
from isoword import IsowordError
from isoword.model.storage import load_model, model_bytes
from tones import RATE, say

FORMAT_1 = Path(__file__).with_name("format-1.model")

# What the release that wrote the file gave.
ALONE = [
    [-2555.32, -3870.12, -3911.25],
    [-2349.09, -2485.06, -1974.82],
    [-1951.51, -1678.04, -2098.63],
    [-2492.62, -3766.40, -3751.58],
    [-2241.51, -2235.80, -1842.03],
    [-2141.48, -1865.98, -2276.78],
]
ADAPTED = [
    [-2530.74, -4090.06, -4795.23],
    [-2608.65, -2499.03, -1861.73],
    [-2041.91, -1674.54, -2126.09],
    [-2468.86, -4006.19, -4634.61],
    [-2457.58, -2261.84, -1755.09],
    [-2217.14, -1841.93, -2241.48],
]
CONFIDENCES = [0.7982, 0.9152, 0.7256, 0.8839, 0.917, 0.867]


@pytest.mark.parametrize("saved_again", [False, True])
def test_a_model_of_format_1_gives_what_it_always_gave(tmp_path, saved_again):
    stored = isoword.load(FORMAT_1)
    if saved_again:
        stored.save(tmp_path / "model")
        stored = isoword.load(tmp_path / "model")
    rng = np.random.default_rng(1)
    audio = [(say(word, 4, rng), RATE) for word in 2 * ["ase", "oi", "ie"]]
    assert stored.vocabulary == ["ase", "ie", "oi"]
    np.testing.assert_allclose(stored.score(audio), ALONE, rtol=1e-4)
    np.testing.assert_allclose(stored.score(audio, speakers="one"), ADAPTED, rtol=1e-3)

    rng = np.random.default_rng(2)
    unclear = [(say(w, 4, rng, noise=0.3, silence_s=0.5), RATE) for w in ["oe", "ai", "io", "ae", "ee", "eo"]]
    answers = stored.recognize(unclear)
    assert [answer.word for answer in answers] == ["ie"] * 6
    np.testing.assert_allclose([answer.confidence for answer in answers], CONFIDENCES, atol=2e-3)


def files_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files):
    with zipfile.ZipFile(whole := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return whole


def test_changed_bytes_give_a_message_or_the_same_model():
    whole, rng = model_bytes(load_model(FORMAT_1)), np.random.default_rng(0)
    directory = whole.index(b"PK\x01\x02")  # no checksum covers it
    for place in [*rng.integers(len(whole), size=50), *rng.integers(directory, len(whole), size=150)]:
        damaged = bytearray(whole)
        damaged[place] ^= 1 << rng.integers(8)
        try:
            assert model_bytes(load_model(io.BytesIO(damaged))) == whole
        except IsowordError as error:
            assert "damaged" in str(error)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("pool/variances", lambda x: -x),
        ("pool/means", lambda x: x * np.nan),
        ("pool/means", lambda x: x[1:]),
        ("pool/state", lambda x: x[::-1]),
        ("pool/weights", lambda x: 2 * x),
        ("pool/transitions", lambda x: x[:, :2]),
        ("tying/nodes", lambda x: np.where(x > 0, x + 1000, x)),
        ("tying/nodes", np.zeros_like),
        ("tying/parts", lambda x: x + 1000),
        ("tying/questions", lambda x: x[:, 1:]),
        ("matrix", lambda x: x[:, 1:]),
        ("matrix", lambda x: x.astype(str)),
    ],
)
def test_arrays_that_make_no_sense_are_refused(name, change):
    files, path = files_of(FORMAT_1.read_bytes()), f"arrays/members/0/{name}.npy"
    np.save(changed := io.BytesIO(), change(np.load(io.BytesIO(files[path]))))
    with pytest.raises(IsowordError, match="damaged"):
        load_model(zipped(files | {path: changed.getvalue()}))


@pytest.mark.parametrize("value", [None, "text", -1, [[]], {"a": 1}])
def test_a_value_of_the_wrong_type_is_refused(value):
    files = files_of(model_bytes(load_model(FORMAT_1)))
    header = json.loads(files["model.json"])
    for key in ("format", "feature_sets", "members", "endpoints", "decoding", "vocabulary", "channel"):
        with pytest.raises(IsowordError, match="damaged"):
            load_model(zipped(files | {"model.json": json.dumps(header | {key: value})}))
