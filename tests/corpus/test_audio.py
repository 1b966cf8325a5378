import pickle

import kaldiio
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from isoword.corpus import audio, recording
from isoword.corpus.audio import conform, read_audio, read_utterances
from isoword.corpus.frames import read_frames
from isoword.corpus.manifest import Utterance
from isoword.corpus.sources import audio_names
from isoword.errors import IsowordError
from small_corpora import noise, record, write

# Name, format, subtype and the largest error.
CODINGS = [
    ("a.wav", "WAV", "PCM_U8", 0.01),
    ("a.WAV", "WAV", "PCM_16", 1e-3),
    ("a.wav", "WAVEX", "PCM_24", 1e-3),
    ("a.wav", "WAV", "PCM_32", 1e-3),
    ("a.wav", "WAV", "FLOAT", 1e-3),
    ("a.wav", "WAV", "DOUBLE", 1e-3),
    ("a.wav", "WAV", "ULAW", 0.02),
    ("a.aiff", "AIFF", "PCM_16", 1e-3),
    ("a.au", "AU", "PCM_16", 1e-3),
    ("a.FLAC", "FLAC", "PCM_16", 1e-3),
    ("a.sph", "NIST", "PCM_16", 1e-3),
    ("a.wav", "NIST", "ULAW", 0.02),
    ("a.Mp3", "MP3", "MPEG_LAYER_III", 0.05),
    ("a.ogg", "OGG", "VORBIS", 0.05),
    ("a.opus", "OGG", "OPUS", 0.05),
]


def tone(rate, seconds=0.5, hz=440):
    return 0.5 * np.sin(2 * np.pi * hz * np.arange(round(rate * seconds)) / rate)


def segment(path, start_s=0.0, end_s=None):
    return Utterance("id", "word", "", str(path), start_s, end_s)


@pytest.mark.parametrize(("name", "container", "subtype", "error"), CODINGS)
def test_each_coding_gives_the_tone_at_the_rate_asked(tmp_path, name, container, subtype, error):
    record(tmp_path / name, tone(48_000), rate=48_000, format=container, subtype=subtype)
    assert audio_names(tmp_path) == [name]
    samples = read_audio(tmp_path / name, sample_rate=16_000)
    assert samples.dtype == np.float32 and samples.shape == (8000,)
    np.testing.assert_allclose(samples[800:-800], tone(16_000)[800:-800], atol=error)


@pytest.mark.parametrize(("name", "container", "subtype", "_"), CODINGS)
def test_a_cut_off_file_is_refused(tmp_path, name, container, subtype, _):
    path = record(tmp_path / name, seconds=3, rate=16_000, format=container, subtype=subtype)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(IsowordError, match="truncated"):
        read_audio(path, sample_rate=8000)


def test_a_wav_written_to_a_pipe_is_not_taken_for_truncated(tmp_path):
    data = bytearray(record(tmp_path / "a.wav").read_bytes())
    data[4:8] = data[40:44] = b"\xff\xff\xff\xff"
    (tmp_path / "a.wav").write_bytes(data)
    assert len(read_audio(tmp_path / "a.wav", sample_rate=8000)) == 1600


@pytest.mark.parametrize("subtype", ["VORBIS", "OPUS"])
def test_an_ogg_without_its_end_mark_is_read_and_joined_ones_are_refused(tmp_path, subtype):
    path = record(tmp_path / "a.ogg", seconds=3, format="OGG", subtype=subtype)
    data, whole = path.read_bytes(), read_audio(path, sample_rate=8000)
    path.write_bytes(data[: data.rindex(b"OggS")])  # whole pages, of which none is marked as the last
    samples = read_audio(path, sample_rate=8000)
    assert len(samples) > 8000
    np.testing.assert_array_equal(samples, whole[: len(samples)])
    path.write_bytes(data + record(tmp_path / "b.ogg", format="OGG", subtype=subtype).read_bytes())
    with pytest.raises(IsowordError, match="streams joined"):
        read_audio(path, sample_rate=8000)


def test_a_flac_of_unknown_length_is_read_whole(tmp_path):
    data = bytearray(record(tmp_path / "a.flac").read_bytes())
    data[22:26] = bytes(4)  # the count of samples, as an encoder that writes to a pipe leaves it
    (tmp_path / "a.flac").write_bytes(data)
    assert len(read_audio(tmp_path / "a.flac", sample_rate=8000)) == 1600


def test_an_mp3_without_its_length_is_read_whole_or_refused(tmp_path):
    def without_first_frame(mode):
        samples = np.r_[noise("loud", 1), np.zeros(40_000)]
        path = record(tmp_path / "a.mp3", samples, rate=44_100, bitrate_mode=mode, compression_level=0.5)
        data = path.read_bytes()
        path.write_bytes(data[data.index(b"\xff\xfb", 100) :])
        return path

    assert len(read_audio(without_first_frame("CONSTANT"), sample_rate=44_100)) >= 48_000
    with pytest.raises(IsowordError, match="only part can be read"):
        read_audio(without_first_frame("VARIABLE"), sample_rate=44_100)


def test_stereo_is_mixed_down_or_a_channel_is_chosen(tmp_path):
    left, right = noise("left"), noise("right")
    path = record(tmp_path / "a.wav", np.c_[left, right], subtype="FLOAT")
    np.testing.assert_allclose(read_audio(path, sample_rate=8000), (left + right) / 2, atol=1e-7)
    np.testing.assert_allclose(read_audio(path, sample_rate=8000, channel=1), right, atol=1e-7)
    with pytest.raises(IsowordError, match="has channels 0 to 1"):
        read_audio(path, sample_rate=8000, channel=2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "no such file"),
        (b"", "empty audio"),
        (b"not audio at all" * 100, "ffmpeg -i"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (
            b"NIST_1A\n   1024\nchannel_count -i 1\nsample_rate -i 8000\nsample_n_bytes -i 2\n"
            b"sample_coding -s26 pcm,embedded-shorten-v2.00\nend_head\n".ljust(1024)
            + b"ajkg" * 500,
            "sph2pipe -f wav",
        ),
    ],
)
def test_unreadable_audio_names_its_cause(tmp_path, content, message):
    if content is not None:
        (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(IsowordError, match=message):
        read_audio(tmp_path / "a.wav", sample_rate=8000)


@pytest.mark.parametrize(
    ("samples", "message"),
    [(np.zeros(0), "empty"), (np.array([0, np.nan]), "NaN"), (np.zeros(61 * 8000), "limit .* is 60 s")],
)
def test_files_and_arrays_that_are_no_utterance_are_refused(tmp_path, samples, message):
    with pytest.raises(IsowordError, match=message):
        read_audio(record(tmp_path / "a.wav", samples, subtype="FLOAT"), sample_rate=8000)
    with pytest.raises(IsowordError, match=message):
        conform(samples, 8000, sample_rate=8000)


def test_an_array_gives_what_its_file_gives(tmp_path):
    path = record(tmp_path / "a.wav", np.c_[noise("left"), noise("right")], rate=22_050)
    integers, rate = soundfile.read(path, dtype="int16")
    for array in (integers, integers.T, integers / 32768):
        np.testing.assert_array_equal(
            conform(array, rate, sample_rate=8000), read_audio(path, sample_rate=8000)
        )


def test_hidden_files_are_ignored_and_links_are_followed_once(tmp_path):
    for name in ("b/1.wav", "a/1.WAV", "a/._1.wav", ".git/2.wav", "a/notes.txt"):
        write(tmp_path / name)
    (tmp_path / "a" / "up").symlink_to(tmp_path)
    (tmp_path / "c").symlink_to(tmp_path / "b")
    assert audio_names(tmp_path) == ["a/1.WAV", "b/1.wav", "c/1.wav"]


@pytest.fixture(scope="module")
def long_recordings(tmp_path_factory):
    root = tmp_path_factory.mktemp("long")
    paths = [record(root / f"a.{suffix}", seconds=2, rate=16_000) for suffix in ("wav", "flac", "mp3", "ogg")]
    return {path: soundfile.read(path, dtype="float32")[0] for path in paths}


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 31_000), st.integers(1, 9000)), max_size=8))
def test_a_segment_is_a_slice_of_the_whole_whatever_else_is_read(long_recordings, spans):
    paths = list(long_recordings)
    utterances = [segment(paths[n], start / 16_000, (start + size) / 16_000) for n, start, size in spans]
    for (n, start, size), samples in zip(spans, read_utterances(utterances, sample_rate=16_000), strict=True):
        np.testing.assert_allclose(samples, long_recordings[paths[n]][start : start + size], atol=1e-6)
    together = list(read_utterances(utterances, sample_rate=8000))
    for utterance, samples in zip(utterances, together, strict=True):
        np.testing.assert_array_equal(next(read_utterances([utterance], sample_rate=8000)), samples)


def test_decoding_in_blocks_changes_nothing(long_recordings, monkeypatch):
    monkeypatch.setattr(recording, "BLOCK", 1000)
    for path, whole in long_recordings.items():
        np.testing.assert_allclose(read_audio(path, sample_rate=16_000), whole, atol=1e-6)


def test_a_command_runs_once_for_all_its_segments(tmp_path, monkeypatch):
    monkeypatch.setattr(audio, "LOOKAHEAD", 2)
    record(tmp_path / "a.wav", seconds=1)
    command = f"cd '{tmp_path}' && echo >> runs && cat a.wav |"
    parts = list(read_utterances([segment(command, n / 5, (n + 1) / 5) for n in range(5)], sample_rate=8000))
    np.testing.assert_array_equal(np.concatenate(parts), read_audio(tmp_path / "a.wav", sample_rate=8000))
    assert (tmp_path / "runs").read_text() == "\n"


@pytest.mark.parametrize("options", [{}, {"text": True}, {"compression_method": 2}])
def test_kaldi_features_are_read_as_kaldiio_reads_them(tmp_path, options):
    frames = {key: noise(key).reshape(-1, 16).astype(np.float32) for key in "ab"}
    kaldiio.save_ark(str(tmp_path / "f.ark"), frames, scp=str(tmp_path / "f.scp"), **options)
    entry = (tmp_path / "f.scp").read_text().splitlines()[1].split(maxsplit=1)[1]
    np.testing.assert_array_equal(read_frames(segment(entry)), kaldiio.load_mat(entry))
    np.testing.assert_allclose(read_frames(segment(f"{entry}[2:5]")), frames["b"][2:6], atol=0.01)


def test_a_pickle_in_an_archive_is_not_loaded(tmp_path):
    (tmp_path / "f.ark").write_bytes(b"a PKL" + pickle.dumps(np.ones((3, 3))))
    with pytest.raises(IsowordError, match="not a Kaldi matrix"):
        read_frames(segment(f"{tmp_path}/f.ark:2"))
