"""A few of the errors as audio for the page, for a user who asks."""

import base64
import io
from collections.abc import Sequence

from isoword.report.breakdown import Confusion, examples
from isoword.report.results import Results, Trial

MAX_CLIP_S = 5  # keeps the page small


def playable_errors(results: Results, confusions: Sequence[Confusion]) -> list[tuple[Trial, str]]:
    """One error of each pair in turn, each with its WAV file as a data URL."""
    count, settings = results.config["report"]["audio_examples"], results.config["corpus"]
    if count == 0 or results.corpus.has_frames:
        return []
    import soundfile

    from isoword.corpus.audio import read_utterances

    chosen = examples(confusions, count)
    rate = results.corpus.sample_rate
    audio = read_utterances(
        [error.utterance for error in chosen], sample_rate=rate, channel=settings["channel"]
    )
    clips = []
    for error, samples in zip(chosen, audio, strict=True):
        start = max(0, int(abs(samples).argmax()) - MAX_CLIP_S * rate // 2)
        start = min(start, max(0, len(samples) - MAX_CLIP_S * rate))
        wav = io.BytesIO()
        soundfile.write(wav, samples[start : start + MAX_CLIP_S * rate], rate, format="WAV", subtype="PCM_16")
        clips.append((error, f"data:audio/wav;base64,{base64.b64encode(wav.getvalue()).decode()}"))
    return clips
