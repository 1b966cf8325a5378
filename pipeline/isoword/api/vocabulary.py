"""Giving a model other words to choose among."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

from isoword.corpus.findings import some
from isoword.corpus.lexicon import as_lexicon, pronounce
from isoword.corpus.limits import MAX_VOCABULARY
from isoword.errors import IsowordError
from isoword.model.model import Model

GivenLexicon = Mapping[str, Sequence[Sequence[str]]]
"""Each word's pronunciations: lists of phones, or strings of them with spaces."""

logger = logging.getLogger(__name__)


def with_vocabulary(model: Model, words: Sequence[str], lexicon: GivenLexicon | None = None) -> Model:
    """`lexicon` adds or replaces pronunciations."""
    model = replace(model, vocabulary=list(dict.fromkeys(words)))
    if not (0 < len(model.vocabulary) <= MAX_VOCABULARY and all(map(str.strip, model.vocabulary))):
        raise IsowordError(f"a vocabulary is a list of 1 to {MAX_VOCABULARY:,} words, none of them empty")
    if lexicon:
        model = _with_lexicon(model, lexicon)

    ways = dict(zip(model.vocabulary, model.required_pronunciations(model.vocabulary), strict=True))
    if untrained := _phones_outside(set(model.members[0].tying.phones), ways):
        logger.warning("Training never had these sounds, so each gets one generic model: %s", untrained)
    return model


def own_phones(model: Model) -> set[str]:
    """Those of the model's lexicon, of which training may have missed a few."""
    in_lexicon = {phone for ways in (model.lexicon or {}).values() for way in ways for phone in way}
    return in_lexicon.union(model.members[0].tying.phones)


def _with_lexicon(model: Model, lexicon: GivenLexicon) -> Model:
    if model.lexicon is None:
        raise IsowordError("this model is of whole words, so it has no phones for a lexicon to use")
    phones = own_phones(model)
    given = as_lexicon(lexicon, phones=phones)
    # A word that the given lexicon spells in another case replaces the model's own too.
    merged = model.lexicon | given | pronounce(model.vocabulary, given)
    if foreign := _phones_outside(phones, pronounce(model.vocabulary, merged)):
        raise IsowordError(f"the model lacks the phones {foreign}; its own are {' '.join(sorted(phones))}")
    # Entries that were not needed, and so not checked, must not bring their phones in.
    usable = {word: ways for word, ways in merged.items() if all(map(phones.issuperset, ways))}
    return replace(model, lexicon=model.lexicon | usable | pronounce(model.vocabulary, merged))


def _phones_outside(phones: set[str], lexicon: Mapping[str, Sequence[Sequence[str]]]) -> str:
    """A list for a message: each such phone, with a word that has it."""
    examples = {p: word for word, ways in lexicon.items() for way in ways for p in way if p not in phones}
    return some([f"{phone} (in {word!r})" for phone, word in sorted(examples.items())], separator=", ")
