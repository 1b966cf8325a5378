import io

import numpy as np
import pytest
import soundfile

from isoword import IsowordError
from isoword.stream.sources import pipe_source

SAMPLES = np.random.default_rng(0).uniform(-0.9, 0.9, (3000, 2))


class Trickle(io.BytesIO):
    """A pipe that gives an odd number of bytes at a time."""

    def read1(self, size):
        return self.read(101)


def encoded(samples=SAMPLES, **form):
    soundfile.write(file := io.BytesIO(), samples, 16_000, **{"format": "WAV"} | form)
    return file.getvalue()


def read(data):
    source = pipe_source(Trickle(data), name="the pipe", raw_rate=8000)
    return source.rate, np.concatenate(list(source.blocks))


@pytest.mark.parametrize("form", ["WAV", "WAVEX", "RF64"])
@pytest.mark.parametrize("coding", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_wav_in_a_pipe(form, coding):
    rate, samples = read(encoded(format=form, subtype=coding))
    assert rate == 16_000
    assert np.corrcoef(samples.ravel(), SAMPLES.ravel())[0, 1] > 0.9999


@pytest.mark.parametrize("size", [0, 100, 0x7FFFFFFF, 0xFFFFFFFF])
def test_the_declared_length_is_ignored(size):
    data, declared = encoded(), size.to_bytes(4, "little")
    assert len(read(data[:4] + declared + data[8:40] + declared + data[44:])[1]) == len(SAMPLES)


def test_raw_samples_with_half_a_sample_at_the_end():
    samples = np.arange(-500, 500, dtype="<i2")
    rate, read_back = read(samples.tobytes() + b"\1")
    assert rate == 8000 and np.array_equal(read_back[:, 0], samples)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no audio"),
        (encoded()[:30], "cut short"),
        (encoded(format="FLAC"), "only WAV or raw"),
        (encoded(format="OGG"), "only WAV or raw"),
        (encoded(subtype="IMA_ADPCM"), "IMA_ADPCM"),
    ],
    ids=["empty", "cut", "flac", "ogg", "adpcm"],
)
def test_what_a_pipe_cannot_carry_is_named(data, cause):
    with pytest.raises(IsowordError, match=cause):
        read(data)
