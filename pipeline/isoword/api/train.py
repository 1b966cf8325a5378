"""Training in one call, without the workflow."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike, fspath

import numpy as np
from threadpoolctl import threadpool_limits

from isoword.api.columns import Speakers, speaker_names, texts_of, utterances_of
from isoword.api.inputs import Audio, has_rate, samples_of
from isoword.api.recognizer import Recognizer
from isoword.config import load_config
from isoword.corpus.audio import decode_audio, is_audio_file
from isoword.corpus.audio_checks import check_clips
from isoword.corpus.findings import Findings
from isoword.corpus.labels import LexiconSource, numbered_entries, require_two_words, settle_labels
from isoword.corpus.stretches import JUNK_S, MOST_JUNK, evenly, read_junk
from isoword.errors import IsowordError
from isoword.features.choice import design_front_ends, extract
from isoword.features.copier import Copy, copier_for
from isoword.features.front_end import Clip
from isoword.parallel import each, using_threads
from isoword.settings import Config, CorpusSettings, declared, value_of
from isoword.training.examples import Examples
from isoword.training.recipe import train_model

# The only ones that `train` reads.
CORPUS_SETTINGS = ("corpus.sample_rate", "corpus.channel", "corpus.noise", "corpus.junk")


def train(
    audio: Iterable[Audio],
    words: Iterable[object],
    *,
    speakers: Speakers = None,
    lexicon: LexiconSource = None,
    encoder: str | PathLike[str] | None = None,
    junk: Iterable[Audio] | str | PathLike[str] | None = None,
    settings: Mapping[str, object] | None = None,
    threads: int = 1,
) -> Recognizer:
    """Train the recommended system, as `isoword run --train` does.

    encoder: a pretrained one to add members on, such as "whisper-base".
    junk: sounds that are no word of the vocabulary, or a folder of them, for the confidence to reject.
    settings: changes to the defaults, such as {"model.gaussians": 4}. Bare arrays of samples need
    {"corpus.sample_rate": ...}.
    """
    config, items = _config(settings, encoder), utterances_of(audio)
    channel, findings = config["corpus"]["channel"], Findings()
    entries = numbered_entries(texts_of(words, "words"), speaker_names(speakers, len(items)))
    entries, phones = settle_labels(entries, lexicon, findings)
    findings.raise_problems()
    require_two_words(entries)

    # An open file may be a pipe, which can be read only once.
    items = [decode_audio(item, channel=channel) if hasattr(item, "read") else item for item in items]
    rate = check_clips(entries, _at_own_rates(items, config["corpus"]), config["corpus"], findings)
    findings.raise_problems()
    front_ends = design_front_ends(config["features"], rate)
    copier = copier_for(front_ends, config, len(items))
    junk_samples = _junk((config["corpus"]["junk"] or "") if junk is None else junk, rate)

    def frames_of(item: Audio) -> tuple[Clip, list[Copy]]:
        samples = samples_of(item, rate, channel)
        clip = extract(front_ends, samples)
        return clip, copier(samples, clip) if copier else []

    with using_threads(threads), threadpool_limits(1):
        clips, copies = zip(*each(frames_of, items), strict=True)
        examples = Examples(
            front_ends,
            clips,
            words=[entry.word for entry in entries],
            speakers=[entry.speaker for entry in entries],
            ids=[entry.id for entry in entries],
            lexicon=phones,
            spelled=lexicon == "letters",
            copies=copies,
            recordings=lambda rows: [samples_of(items[u], rate, channel) for u in rows],
            junk=junk_samples,
        )
        return Recognizer(train_model(examples, config), threads=threads)


def _config(settings: Mapping[str, object] | None, encoder: str | PathLike[str] | None) -> Config:
    """Refuses the settings that only a run would read, since ignoring them would mislead."""
    if not isinstance(settings, Mapping | None):
        raise IsowordError('settings is a mapping, such as {"model.gaussians": 4}')
    overrides = dict(settings or {})
    if encoder:
        overrides["features.encoder"] = encoder
    config, plain = load_config(None, overrides), load_config()
    changed = [key for key in declared() if value_of(config, key) != value_of(plain, key)]
    if "correction.priors" in changed:
        raise IsowordError("a model holds no correction.priors; give them as recognize(..., priors=...)")
    if unread := [key for key in changed if key.startswith("corpus.") and key not in CORPUS_SETTINGS]:
        raise IsowordError(f"train doesn't read {unread[0]}; its arguments give the corpus and the lexicon")
    return config


def _junk(junk: Iterable[Audio] | str | PathLike[str], rate: int) -> list[np.ndarray]:
    """Stretches of about an utterance's length. Only a path may hold more than the limit for an utterance."""
    if isinstance(junk, str | PathLike):
        junk = [junk] if junk else []
    stretches = []
    for item in evenly(list(utterances_of(junk)), MOST_JUNK):
        if isinstance(item, str | PathLike):
            stretches += read_junk(fspath(item), sample_rate=rate, channel="mix")
        else:
            samples = samples_of(item, rate, "mix")
            stretches += np.array_split(samples, math.ceil(len(samples) / rate / JUNK_S))
    return evenly(stretches, MOST_JUNK)


def _at_own_rates(items: Sequence[Audio], settings: CorpusSettings) -> Iterator[tuple[np.ndarray, int]]:
    """Each utterance's mono samples and their rate."""
    for item in items:
        if is_audio_file(item):
            yield decode_audio(item, channel=settings["channel"])
            continue
        rate = item[1] if has_rate(item) else settings["sample_rate"]
        if rate == "auto":
            raise IsowordError(
                'bare samples need their rate: give (samples, rate), or settings={"corpus.sample_rate": ...}'
            )
        yield samples_of(item, rate, settings["channel"]), rate
