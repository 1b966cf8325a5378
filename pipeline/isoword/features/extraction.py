"""From a corpus's utterances to the frames of each front end."""

from collections.abc import Iterator, Sequence
from itertools import chain

from isoword.corpus.audio import read_utterances
from isoword.corpus.frames import read_frames
from isoword.corpus.manifest import Utterance
from isoword.corpus.samples import Channel
from isoword.features.choice import extract
from isoword.features.front_end import Clip, FrontEnd
from isoword.features.given import GivenFrames
from isoword.parallel import each

BATCH_S = 200  # of audio that one thread takes at a time; an encoder makes 100 kB of each second
LONGEST_BATCH_S = 1800  # a recording with more speech is decoded again, to bound the memory


def corpus_clips(
    utterances: Sequence[Utterance], front_ends: Sequence[FrontEnd], *, sample_rate: int, channel: Channel
) -> Iterator[Clip]:
    """In order. With a `sample_rate` of 0, the sources are ready-made frames."""

    def clips_of(batch: list[Utterance]) -> list[Clip]:
        if sample_rate == 0:
            return [{GivenFrames.kind: read_frames(utterance)} for utterance in batch]
        audio = read_utterances(batch, sample_rate=sample_rate, channel=channel)
        return [extract(front_ends, samples) for samples in audio]

    return chain.from_iterable(each(clips_of, recording_batches(utterances)))


def recording_batches(utterances: Sequence[Utterance]) -> Iterator[list[Utterance]]:
    """Runs of utterances that don't cut through a recording, so that each is decoded once."""
    batch: list[Utterance] = []
    seconds = 0.0
    for utterance in utterances:
        if seconds >= LONGEST_BATCH_S or (seconds >= BATCH_S and utterance.source != batch[-1].source):
            yield batch
            batch, seconds = [], 0.0
        batch.append(utterance)
        seconds += utterance.duration_s
    yield batch
