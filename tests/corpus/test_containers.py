"""Audio in odd containers, at odd scales, and given as bytes."""

import io
import struct

import numpy as np
import pytest
import soundfile

from isoword.corpus.audio import conform, read_audio
from isoword.corpus.recording import Recording
from isoword.errors import IsowordError
from small_corpora import noise, record

SAMPLES = np.round(noise("clip", 0.5) * 32768).astype(np.int16)


def encoded(samples=SAMPLES, container="WAV", subtype=None, rate=8000):
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, subtype, format=container)
    return buffer.getvalue()


def decoded(data):
    return read_audio(data, sample_rate=8000)


def test_bytes_and_open_files_give_what_the_path_gives(tmp_path):
    path = record(tmp_path / "a.flac", SAMPLES)
    just_written = io.BytesIO()
    just_written.write(path.read_bytes())
    with path.open("rb") as file:
        for audio in (path, path.read_bytes(), memoryview(path.read_bytes()), file, file, just_written):
            np.testing.assert_array_equal(decoded(audio), SAMPLES / 32768)
    with path.open(encoding="latin-1") as text, pytest.raises(IsowordError, match="binary mode"):
        decoded(text)
    for audio, message in ((file, "closed file"), (b"", "empty audio"), (b"a.wav", "not audio")):
        with pytest.raises(IsowordError, match=message):
            decoded(audio)


@pytest.mark.parametrize("container", ["RF64", "W64", "VOC", "CAF"])
def test_a_cut_off_file_is_refused_in_any_container(container):
    data = encoded(container=container)
    assert len(decoded(data)) == len(SAMPLES)
    with pytest.raises(IsowordError, match="truncated"):
        decoded(data[:-1000])


@pytest.mark.parametrize(
    ("container", "fields"), [("WAV", [(40, 44)]), ("WAV", [(4, 8), (40, 44)]), ("RF64", [(20, 44)])]
)
def test_a_size_of_zero_means_a_stream(container, fields):
    data = bytearray(encoded(container=container))
    for start, end in fields:
        data[start:end] = bytes(end - start)
    np.testing.assert_array_equal(decoded(data), SAMPLES / 32768)


def test_an_empty_wavs_tags_are_no_samples():
    with pytest.raises(IsowordError, match="empty"):
        decoded(encoded(np.zeros(0)) + b"LIST" + struct.pack("<I", 400) + bytes(400))


@pytest.mark.parametrize("between", [b"", b"TAG" + bytes(125), b"ID3\3\0\0\0\0\1\0" + bytes(128)])
def test_joined_mp3s_are_read_whole(between):
    one, other = encoded(container="MP3"), encoded(noise("other", 1), "MP3")
    np.testing.assert_array_equal(
        decoded(one + between + other + between), np.r_[decoded(one), decoded(other)]
    )
    with pytest.raises(IsowordError, match="different rates"):
        decoded(one + encoded(container="MP3", rate=16_000))
    with pytest.raises(IsowordError, match="only part can be read"):
        decoded(one + b"junk" + other)


def test_an_mp3_inside_a_wav():
    mp3 = encoded(container="MP3")
    form = struct.pack("<HHIIHHHHIHHH", 0x55, 1, 8000, 2000, 1, 0, 12, 1, 2, 144, 1, 0)
    body = b"WAVEfmt " + struct.pack("<I", len(form)) + form + b"data" + struct.pack("<I", len(mp3)) + mp3
    np.testing.assert_array_equal(decoded(b"RIFF" + struct.pack("<I", len(body)) + body), decoded(mp3))


def test_opposed_channels_do_not_cancel():
    stereo = np.c_[SAMPLES, -SAMPLES]
    np.testing.assert_array_equal(decoded(encoded(stereo)), SAMPLES / 32768)
    np.testing.assert_array_equal(conform(stereo, 8000, sample_rate=8000), SAMPLES / 32768)


def test_sixteen_bit_values_count_as_such_in_any_type():
    wide = SAMPLES.astype(np.int32)
    for samples in (
        SAMPLES.tolist(),
        wide,
        wide.astype(np.int64),
        wide << 16,
        (wide + 32768).astype(np.uint32),
    ):
        np.testing.assert_array_equal(conform(samples, 8000, sample_rate=8000), SAMPLES / 32768)


@pytest.mark.parametrize("gain", [1e-300, 1e-30, 32768, 1e30, 1e300])
def test_floats_at_any_scale_keep_their_shape_and_can_be_squared(gain):
    scaled = SAMPLES / 32768 * gain
    for samples in (conform(scaled, 8000, sample_rate=8000), decoded(encoded(scaled, subtype="DOUBLE"))):
        assert 0 < np.square(samples).sum() < np.inf
        np.testing.assert_allclose(samples / samples.max(), SAMPLES / SAMPLES.max(), rtol=1e-6)


@pytest.mark.parametrize("container", ["FLAC", "MP3"])
def test_blocks_make_the_whole(container):
    data = encoded(noise("long", 9), container)
    blocks = list(Recording("a", data=data).blocks())
    assert len(blocks) == 2
    np.testing.assert_allclose(np.concatenate(blocks), decoded(data), atol=1e-6)
