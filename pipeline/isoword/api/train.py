"""Training in one call, without the workflow."""

import os
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from isoword.api.columns import Speakers, speaker_names, texts_of, utterances_of
from isoword.api.inputs import Audio, clips_of, has_rate, samples_of
from isoword.api.recognizer import Recognizer
from isoword.config import load_config
from isoword.corpus.band import Bands
from isoword.corpus.entry import Entry
from isoword.corpus.findings import Findings, some
from isoword.corpus.lexicon import as_lexicon, read_lexicon
from isoword.corpus.manifest import Lexicon
from isoword.corpus.recording import Recording
from isoword.corpus.speakers import settle_speakers
from isoword.corpus.words import in_lexicon, settle_words, spelled_lexicon
from isoword.errors import IsowordError
from isoword.features.choice import design_front_ends
from isoword.parallel import using_threads
from isoword.settings import Config, CorpusSettings
from isoword.training.examples import Examples
from isoword.training.recipe import train_model

LexiconSource = str | os.PathLike[str] | Mapping[str, Sequence[Sequence[str]]] | None
"""A file; "letters"; each word's pronunciations; or None for whole-word models."""

PROBES = 50  # utterances whose band is looked at


def train(
    audio: Iterable[Audio],
    words: Iterable[object],
    *,
    speakers: Speakers = None,
    lexicon: LexiconSource = None,
    settings: Mapping[str, object] | None = None,
    threads: int = 1,
) -> Recognizer:
    """Train the recommended system, as `isoword run --train` does.

    settings: changes to the defaults, such as {"model.gaussians": 4}. Bare arrays of samples need
    {"corpus.sample_rate": ...}.
    """
    config, audio, said = _config(settings), utterances_of(audio), texts_of(words, "words")
    names = speaker_names(speakers, len(audio))
    if len(said) != len(names):
        raise IsowordError(f"there are {len(names)} utterances but {len(said)} words")
    entries = [
        Entry(str(i), word, name, "", f"utterance {i}")
        for i, (word, name) in enumerate(zip(said, names, strict=True))
    ]
    spelled = lexicon == "letters"
    findings, phones = Findings(), None if spelled else _read(lexicon, entries)
    entries = settle_words(entries, phones, findings)
    if spelled:
        phones = spelled_lexicon(entries)
    if phones is not None:
        in_lexicon(entries, phones, "given", findings)
    if findings.bad:
        raise IsowordError(some(findings.bad))
    if (count := len({entry.word for entry in entries})) < 2:
        raise IsowordError(f"training needs at least 2 different words, and has {count}")
    settle_speakers(entries, findings)

    with using_threads(threads), threadpool_limits(1):
        front_ends = design_front_ends(config["features"], _sample_rate(audio, config["corpus"]))
        examples = Examples(
            front_ends,
            clips_of(audio, front_ends, config["corpus"]["channel"]),
            words=[entry.word for entry in entries],
            speakers=[entry.speaker for entry in entries],
            ids=[entry.id for entry in entries],
            lexicon=phones,
            spelled=spelled,
        )
        return Recognizer(train_model(examples, config), threads=threads)


def _config(settings: Mapping[str, object] | None) -> Config:
    """Refuses the settings that only a run would read, since ignoring them would mislead."""
    if not isinstance(settings, Mapping | None):
        raise IsowordError('settings is a mapping, such as {"model.gaussians": 4}')
    config, plain = load_config(None, settings), load_config()
    changed = {key for key, value in config["corpus"].items() if value != dict(plain["corpus"])[key]}
    if unread := sorted(changed - {"sample_rate", "channel"}):
        raise IsowordError(
            f"train doesn't read corpus.{unread[0]}; its arguments give the corpus and the lexicon"
        )
    return config


def _read(lexicon: LexiconSource, entries: list[Entry]) -> Lexicon | None:
    if isinstance(lexicon, str | os.PathLike):
        return read_lexicon(os.fspath(lexicon), phrases={entry.word for entry in entries})
    return None if lexicon is None else as_lexicon(lexicon)


def _sample_rate(audio: Sequence[Audio], settings: CorpusSettings) -> int:
    if settings["sample_rate"] != "auto":
        return settings["sample_rate"]
    bands = Bands()
    for i, item in enumerate(audio):
        if isinstance(item, str | os.PathLike):
            rate = Recording(os.fspath(item), channel="mix").rate
        elif has_rate(item):
            rate = item[1]
        else:
            raise IsowordError(
                'bare samples need their rate: give (samples, rate), or settings={"corpus.sample_rate": ...}'
            )
        probe = i % (1 + len(audio) // PROBES) == 0
        bands.add(
            samples_of(item, rate, settings["channel"]) if probe else np.zeros(0),
            rate,
            source=str(i),
            probe=probe,
        )
    return bands.choose_rate(settings, Findings())
