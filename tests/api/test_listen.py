"""The listener, and the command that prints its events."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import numpy as np
import pytest
import soundfile
import soxr

from isoword import IsowordError
from isoword.cli import main
from streams import pieces, stream_of
from tones import LEXICON, RATE

SAMPLES, SPANS = stream_of(LEXICON)
INTEGERS = np.round(SAMPLES * 32768).astype("<i2")


@pytest.fixture(scope="module")
def model(recognizer, tmp_path_factory):
    recognizer.save(path := tmp_path_factory.mktemp("listen") / "model")
    return str(path)


def events_of(recognizer, blocks, rate=RATE, **options):
    listener = recognizer.listener(rate, **options)
    return [event for block in blocks for event in listener.feed(block)] + listener.finish()


@contextmanager
def start(*arguments, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-m", "isoword", "listen", *arguments], **pipes | options
    ) as process:
        watchdog = threading.Timer(120, process.kill)  # a fault must fail the test, and not hang it
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def next_words(process, count):
    return [process.stdout.readline().decode().split("\t")[2] for _ in range(count)]


def test_each_word_is_heard_at_its_time_whatever_the_blocks(recognizer):
    events = events_of(recognizer, [SAMPLES])
    assert [event.word for event in events] == LEXICON
    np.testing.assert_allclose([(event.start, event.end) for event in events], SPANS, atol=0.04)
    assert events_of(recognizer, [[], *pieces(SAMPLES, 97)]) == events


def test_any_rate_type_and_channels(recognizer):
    stereo = np.tile(soxr.resample(INTEGERS, RATE, 44_100)[:, None], 2)
    events = events_of(recognizer, [stereo[:1], *pieces(stereo[1:], 4410)], 44_100)
    assert [event.word for event in events] == LEXICON


def test_the_last_word_needs_no_pause(recognizer):
    assert events_of(recognizer, [SAMPLES[: round(SPANS[0][1] * RATE)]], reject=0)[0].word == LEXICON[0]


def test_running_speech_gives_nothing(recognizer):
    assert events_of(recognizer, [stream_of(5 * LEXICON, pauses=(0.02, 0.2))[0]]) == []


@pytest.mark.parametrize("block", [b"\0\0", [[[0.0]]], ["a"], [np.nan], 3.0])
def test_a_block_that_is_no_audio_is_refused(recognizer, block):
    with pytest.raises(IsowordError):
        recognizer.listener().feed(block)


def test_a_file(model, tmp_path, capsys):
    soundfile.write(path := tmp_path / "long.flac", SAMPLES, RATE)
    assert main(["listen", model, str(path)]) == 0
    lines = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
    assert [word for _, _, word, _ in lines] == LEXICON
    assert main(["listen", model, str(path), "--json"]) == 0
    assert [json.loads(line) for line in capsys.readouterr().out.splitlines()] == [
        {"start": float(start), "end": float(end), "word": word, "confidence": float(confidence)}
        for start, end, word, confidence in lines
    ]


def test_what_was_learned_is_saved_and_replaces_only_a_profile(model, tmp_path, capsys):
    soundfile.write(path := tmp_path / "long.wav", stream_of(2 * LEXICON)[0], RATE)
    profile, before = str(tmp_path / "me"), path.read_bytes()
    assert main(["listen", model, str(path), "--save-profile", profile]) == 0
    assert main(["listen", model, str(path), "--profile", profile]) == 0
    assert [line.split("\t")[2] for line in capsys.readouterr().out.splitlines()] == 4 * LEXICON
    assert main(["listen", model, str(path), "--save-profile", str(path)]) == 1
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["absent.wav"], "no such file"), (["x", "--reject", "2"], "0 to 1"), (["x", "--pause", "0"], "pause")],
)
def test_mistakes_are_named(model, capsys, arguments, cause):
    assert main(["listen", model, *arguments]) == 1
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("ending", ["interrupt", "reader leaves"])
def test_a_pipe_is_answered_while_it_is_open_and_ends_cleanly(model, ending):
    with start(model, "-") as process:
        process.stdin.write(INTEGERS[: round((SPANS[0][1] + 0.5) * RATE)].tobytes())
        process.stdin.flush()
        assert next_words(process, 1) == LEXICON[:1]
        if ending == "interrupt":
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.close()
            process.stdin.write(bytes(100))
            process.stdin.flush()
        assert process.wait(30) == {"interrupt": 130, "reader leaves": 141}[ending]
        assert b"Traceback" not in process.stderr.read()


@pytest.fixture
def alsa(tmp_path):
    """An environment whose only device is missing, and a function that gives it a file of floats."""
    check = "import sounddevice; assert any(api['name'] == 'ALSA' for api in sounddevice.query_hostapis())"
    (config := tmp_path / "asound.conf").write_text("pcm.default { type hw; card 99 }")  # there is none
    environment = os.environ | {"ALSA_CONFIG_PATH": str(config)}
    if subprocess.run([sys.executable, "-c", check], env=environment, capture_output=True).returncode:
        pytest.skip("needs sounddevice, and PortAudio with ALSA")

    def with_device(sound):
        device = f'type file; slave.pcm {{ type null }}; file "/dev/null"; infile "{sound}"; format raw'
        config.write_text(f"pcm.default {{ {device} }}")
        return environment

    return environment, with_device


def test_the_microphone(model, alsa, tmp_path):
    (sound := tmp_path / "sound").write_bytes(SAMPLES.tobytes())
    with start(
        model, "--rate", str(RATE), env=alsa[1](sound), stderr=(tmp_path / "log").open("wb")
    ) as process:
        assert next_words(process, len(LEXICON)) == LEXICON
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    assert "Traceback" not in (tmp_path / "log").read_text()


def test_a_microphone_that_stops(model, alsa, tmp_path):
    os.mkfifo(sound := tmp_path / "sound")
    with (
        open(sound, "r+b", buffering=0) as pipe,
        start(model, "--rate", str(RATE), env=alsa[1](sound)) as process,
    ):
        pipe.write(SAMPLES[: round((SPANS[0][1] + 0.7) * RATE)].tobytes())
        assert next_words(process, 1) == LEXICON[:1]
        assert process.wait(30) == 1
        assert b"unplugged" in process.stderr.read()


def test_no_microphone(model, alsa):
    with start(model, env=alsa[0]) as process:
        assert b"no microphone was found" in process.communicate()[1]
        assert process.returncode == 1
