import kaldiio
import numpy as np
import pytest

from isoword.corpus.audio import read_utterances
from isoword.corpus.frames import read_frames
from small_corpora import append, kaldi, labels, noise, notes, read, record, refusal, write


@pytest.fixture
def root(tmp_path):
    return kaldi(tmp_path / "a 'dir'")


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_directory_with_segments(root):
    corpus = read(train=root)
    assert len(corpus.utterances) == 6 and corpus.notes == []
    assert corpus.utterances[4][:7] == ("bob-1", "stop", "bob", f"{root}/audio/bob.flac", 0.25, 0.5, 0.25)


def test_any_order_crlf_a_bom_tabs_and_blank_lines_change_nothing(root):
    clean = read(data=root)
    for name in ("wav.scp", "segments", "text", "utt2spk"):
        lines = (root / name).read_text().replace(" ", "\t").splitlines()
        write(root / name, *lines[:0:-1], "", " " + lines[0] + " ", end="\r\n", encoding="utf-8-sig")
    assert read(data=root) == clean


@pytest.mark.parametrize("end", ["-1", "0.8"])
def test_an_end_of_minus_one_or_slightly_late_is_the_end_of_the_audio(root, end):
    clean = list(read_utterances(read(train=root).utterances, sample_rate=8000))
    replace(root / "segments", "0.75", end)
    corpus = read(train=root)
    np.testing.assert_array_equal(list(read_utterances(corpus.utterances, sample_rate=8000)), clean)
    assert corpus.utterances[2].duration_s == 0.25
    assert ("slightly past" in notes(corpus)) == (end == "0.8")


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("segments", "ann 0.5 0.75", "ann 0.5 2", "segments:3: the segment from 0.5 s to 2 s runs past"),
        ("segments", "ann 0.5 0.75", "ann 0.8 0.9", "segments:3: the segment from 0.8 s"),
        (
            "segments",
            "ann 0.5 0.75",
            "ann 0.5 0.4",
            "segments:3: a segment can't start at 0.5 and end at 0.4",
        ),
        ("segments", "ann 0.5 0.75", "ann nan 1", "segments:3: 'nan' isn't a time"),
        ("segments", "ann 0.5 0.75", "ann 0.5", "segments:3: a segment is an utterance, a recording"),
        ("segments", "ann 0.5 0.75", "cy 0.5 0.75", "segments:3: the recording cy needs exactly one line"),
        ("segments", "ann-2 ann 0.5 0.75", "", "text:3: ann-2 has no line in segments"),
        ("text", "ann-2 yes", "", "segments:3: ann-2 has no line in"),
        ("text", "ann-2 yes", "ann-2", "text:3: nothing follows the id ann-2"),
        ("text", "ann-2 yes", "ann-2 yes\nann-2 no", "text:4: duplicate id ann-2, first at"),
        ("utt2spk", "ann-2 ann", "", "text:3: ann-2 has no line in utt2spk"),
    ],
)
def test_a_bad_line_stops_the_run_or_is_skipped_and_listed(root, name, old, new, message):
    replace(root / name, old, new)
    assert message in refusal(train=root)
    corpus = read(train=root, skip_bad=True)
    assert [utterance.id for utterance in corpus.utterances] == ["ann-0", "ann-1", "bob-0", "bob-1", "bob-2"]
    assert len(corpus.skipped) == 1 and message in corpus.skipped[0]


def test_a_relative_path_also_works_from_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = [record(tmp_path / "my audio" / f"{word}.wav") for word in ("no", "yes")]
    write(tmp_path / "data/wav.scp", "a my audio/no.wav", f"b {paths[1]}")
    write(tmp_path / "data/text", "a no", "b yes")
    corpus = read(train="data")
    assert [utterance.source for utterance in corpus.utterances] == list(map(str, paths))
    assert labels(corpus) == [("a", "no", ""), ("b", "yes", "")]


def test_spk2utt_stands_in_for_utt2spk(root):
    clean = read(train=root)
    (root / "utt2spk").unlink()
    write(root / "spk2utt", "ann ann-0 ann-1 ann-2", "bob bob-0 bob-1 bob-2")
    assert read(train=root) == clean


def test_an_utterance_that_is_its_own_speaker_has_none(root):
    write(root / "utt2spk", *(f"{key} {key}" for key, _, _ in labels(read(train=root))))
    assert "by utterance" in read(data=root).split


def test_commands_run_only_when_allowed(root):
    clean = list(read_utterances(read(train=root).utterances, sample_rate=8000))
    replace(root / "wav.scp", "audio/bob.flac", "touch ran; cat audio/bob.flac |")
    for skip_bad in (False, True):
        message = refusal(train=root, skip_bad=skip_bad)
        assert "wav.scp:2: this is a command" in message and "--allow-commands" in message
    assert not (root / "ran").exists()
    corpus = read(train=root, allow_commands=True)
    np.testing.assert_array_equal(list(read_utterances(corpus.utterances, sample_rate=8000)), clean)


def test_a_failed_command_shows_its_complaint(root):
    replace(root / "wav.scp", "audio/bob.flac", "echo no disk >&2; exit 3 |")
    assert "failed with status 3: no disk" in refusal(train=root, allow_commands=True)


def test_a_table_holds_no_command_and_feats_scp_needs_leave(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "t.csv", "path,word", "x; touch ran |,no")
    assert "missing audio" in refusal(train="t.csv")
    write(tmp_path / "k/feats.scp", "a touch ran |")
    write(tmp_path / "k/text", "a no")
    assert "--allow-commands" in refusal(train="k", kaldi_features=True)
    assert not list(tmp_path.rglob("ran"))


def test_features_come_from_feats_scp(root, monkeypatch):
    frames = {key: noise(key).reshape(-1, 16).astype(np.float32) for key, _, _ in labels(read(train=root))}
    with monkeypatch.context() as patch:
        patch.chdir(root)
        kaldiio.save_ark("f.ark", frames, scp="feats.scp")
    (root / "wav.scp").unlink()
    assert "set corpus.kaldi_features" in refusal(train=root)
    corpus = read(train=root, kaldi_features=True)
    np.testing.assert_array_equal(read_frames(corpus.utterances[3]), frames["bob-0"])
    assert corpus.utterances[3].duration_s == 1.0

    kaldiio.save_ark(str(root / "g.ark"), {"c": np.eye(3)}, scp=str(root / "feats.scp"), append=True)
    append(root / "text", "c no")
    append(root / "utt2spk", "c ann")
    assert "feats.scp:7: c has 3 features a frame, and the others 16" in refusal(
        train=root, kaldi_features=True
    )


def test_the_wrong_level_gets_directions(root):
    assert "holds the Kaldi directories a 'dir'" in refusal(data=root.parent)
    assert "give the corpus's folder" in refusal(data=root / "wav.scp")
    assert "no such folder or file" in refusal(data=root / "absent")


def test_a_segment_may_name_its_channel(tmp_path):
    channels = np.c_[noise("left"), noise("right")].astype(np.float32)
    record(tmp_path / "a.wav", channels, subtype="FLOAT")
    write(tmp_path / "wav.scp", "r a.wav")
    write(tmp_path / "segments", "a r 0 0.2 0", "b r 0 0.2 1")
    write(tmp_path / "text", "a no", "b yes")
    corpus = read(train=tmp_path)
    np.testing.assert_array_equal(list(read_utterances(corpus.utterances, sample_rate=8000)), channels.T)
    assert "Copies" not in notes(corpus)


@pytest.mark.parametrize("options", [{}, {"write_function": "soundfile", "write_kwargs": {"format": "flac"}}])
def test_recordings_in_an_archive(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    clips = {key: (noise(key) * 32768).astype(np.int16) for key in "ab"}
    kaldiio.save_ark("wav.ark", {key: (8000, clips[key]) for key in clips}, scp="wav.scp", **options)
    write(tmp_path / "text", "a no", "b yes")
    samples = list(read_utterances(read(train=tmp_path).utterances, sample_rate=8000))
    np.testing.assert_array_equal(samples, [clip / 32768 for clip in clips.values()])


def test_ranges_and_pipes_in_feats_scp(tmp_path):
    frames = noise("frames").reshape(-1, 16).astype(np.float32)
    kaldiio.save_mat(str(tmp_path / "m.mat"), frames)
    write(tmp_path / "feats.scp", "a m.mat[2:9,1:4]", "b m.mat[:,0:3]", "c cat m.mat |[,4:7]")
    write(tmp_path / "text", "a no", "b yes", "c no")
    options = {"train": tmp_path, "kaldi_features": True, "allow_commands": True}
    expected = [frames[2:10, 1:5], frames[:, :4], frames[:, 4:8]]
    for utterance, matrix in zip(read(**options).utterances, expected, strict=True):
        np.testing.assert_array_equal(read_frames(utterance), matrix)
    replace(tmp_path / "feats.scp", "0:3", "13:16")
    assert "feats.scp:2" in refusal(**options)
