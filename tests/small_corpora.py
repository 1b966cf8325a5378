"""Small corpora of noise, written in each layout."""

import zlib

import numpy as np
import pytest
import soundfile

from isoword.config import load_config
from isoword.corpus.prepare import prepare_corpus
from isoword.errors import IsowordError

WORDS = ("no", "stop", "yes")
SPEAKERS = ("ann", "bob")


def noise(name, seconds=0.2, rate=8000):
    """Samples that only this name has."""
    return np.random.default_rng(zlib.crc32(str(name).encode())).uniform(-0.3, 0.3, round(seconds * rate))


def record(path, samples=None, *, seconds=0.2, rate=8000, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    samples = noise(path.parts[-3:], seconds, rate) if samples is None else samples
    soundfile.write(path, samples, rate, **options)
    return path


def write(path, *lines, end="\n", encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(line + end for line in lines).encode(encoding))
    return path


def append(path, *lines):
    return write(path, *path.read_text(encoding="utf-8").splitlines(), *lines)


def folder(
    root, name="{word}/{speaker}_nohash_{take}.wav", *, words=WORDS, speakers=SPEAKERS, takes=2, **options
):
    for word in words:
        for speaker in speakers:
            for take in range(takes):
                record(root / name.format(word=word, speaker=speaker, take=take), **options)
    return root


def kaldi(root, *, words=WORDS, speakers=SPEAKERS):
    """A recording for each speaker, in which each word takes 0.25 s. Ids are ann-0, ann-1, ..."""
    rows = [(f"{speaker}-{n}", speaker, n, word) for speaker in speakers for n, word in enumerate(words)]
    for speaker in speakers:
        record(root / "audio" / f"{speaker}.flac", seconds=0.25 * len(words))
    write(root / "wav.scp", *(f"{speaker} audio/{speaker}.flac" for speaker in speakers))
    write(root / "segments", *(f"{key} {speaker} {n / 4} {(n + 1) / 4}" for key, speaker, n, _ in rows))
    write(root / "text", *(f"{key} {word}" for key, _, _, word in rows))
    write(root / "utt2spk", *(f"{key} {speaker}" for key, speaker, _, _ in rows))
    return root


def settings(recipe=None, **values):
    return load_config(recipe, {"corpus": values})["corpus"]


def read(recipe=None, *, seed=0, **values):
    return prepare_corpus(settings(recipe, **values), seed=seed)


def refusal(recipe=None, **values):
    with pytest.raises(IsowordError) as error:
        read(recipe, **values)
    return str(error.value)


def labels(corpus):
    return [(utterance.id, utterance.word, utterance.speaker) for utterance in corpus.utterances]


def notes(corpus):
    return "\n".join(corpus.notes)
