"""ELAN's annotation files."""

import re
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from isoword.corpus.layouts.tiers import Annotation, Label, Tier, chosen_labels, is_word
from isoword.corpus.sources import is_audio
from isoword.errors import IsowordError
from isoword.tables.reading import read_lines

ANNOTATION_ID = re.compile(r"""\bANNOTATION_ID\s*=\s*["']([^"']*)""")
UNALIGNED = "this annotation has no times of its own; align it, or choose another tier with --tier"


def read_elan(path: Path | str, tier: str | None) -> Annotation:
    from pympi.Elan import Eaf

    lines = read_lines(path, errors="replace")
    places = {key: f"{path}:{number}" for number, line in lines for key in ANNOTATION_ID.findall(line)}
    try:
        document = Eaf(str(path), suppress_version_warning=True)
        audio = _audio_descriptors(document)
        origin_ms = int(audio[0].get("TIME_ORIGIN", 0)) if audio else 0  # where time 0 is in the recording
        tiers = [_read_tier(document, name, places, origin_ms) for name in document.tiers]
    except Exception as error:  # pympi raises this class itself, and others for each missing attribute
        line, _ = getattr(error.__context__, "position", (1, 0))
        raise IsowordError(
            f"{path}:{line}: damaged, or not an ELAN file ({error!r}); if ELAN opens it, save it again"
        ) from None
    urls = [media[key] for media in audio[:1] for key in ("RELATIVE_MEDIA_URL", "MEDIA_URL") if key in media]
    return Annotation(chosen_labels(path, tiers, tier), tuple(unquote(urlparse(url).path) for url in urls))


def _audio_descriptors(document: Any) -> list[dict[str, str]]:
    """The linked media that have sound, with a video after any recording of sound alone."""
    linked = [media for media in document.media_descriptors if is_audio(media.get("MEDIA_URL", ""))]
    return sorted(linked, key=lambda media: not media.get("MIME_TYPE", "").startswith("audio"))


def _read_tier(document: Any, name: str, places: dict[str, str], origin_ms: int) -> Tier:
    aligned, referring, attributes, _ = document.tiers[name]
    texts = {key: text for key, (_, _, text, _) in aligned.items()}
    texts |= {key: text for key, (_, text, _, _) in referring.items()}
    spans = {key: _span_ms(document, key) for key in texts if is_word(texts[key])}
    uses = Counter(spans.values())  # the parts of a subdivided annotation all have its times
    labels = []
    for key, (start_ms, end_ms) in spans.items():
        label = Label(places[key], texts[key], speaker=attributes.get("PARTICIPANT", ""))
        if start_ms is None or end_ms is None or uses[start_ms, end_ms] > 1:
            labels.append(label._replace(problem=UNALIGNED))
        else:
            labels.append(
                label._replace(start_s=(origin_ms + start_ms) / 1000, end_s=(origin_ms + end_ms) / 1000)
            )
    return Tier(name, labels)


def _span_ms(document: Any, key: str) -> tuple[int | None, int | None]:
    """The times of an annotation, or of the one that it refers to."""
    aligned, referring, _, _ = document.tiers[document.annotations[key]]
    if key in referring:
        return _span_ms(document, referring[key][0])
    first, last, _, _ = aligned[key]
    return document.timeslots[first], document.timeslots[last]
