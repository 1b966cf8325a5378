"""The report as one HTML page that needs no other file."""

import base64
import math
import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import jinja2
import yaml

from isoword.corpus.manifest import Corpus, Utterance
from isoword.report import systems
from isoword.report.breakdown import confusions, ranked_suspects, speaker_errors, word_errors
from isoword.report.clips import MAX_CLIP_S, playable_errors
from isoword.report.detection import area_under_roc, flagging, thresholds
from isoword.report.figures import MAX_PLOTTED_FOLDS
from isoword.report.results import Results
from isoword.report.spectrograms import spectrograms

PACKAGES = (
    "isoword",
    "hmmlearn",
    "librosa",
    "matplotlib",
    "numba",
    "numpy",
    "scipy",
    "snakemake",
    "soundfile",
)


def render(results: Results, plots: Mapping[str, str | None]) -> str:
    """`plots` holds each plot's SVG."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"count": "{:,}".format, "fixed": "{:.2f}".format, "svg_url": _svg_url}
    environment.globals |= {"results": results, "plots": plots}
    corpus, config = results.corpus, results.config
    pairs = confusions(results.trials())
    speakers, words = speaker_errors(results), word_errors(results)
    corrected = map(results.baseline.corrected, results.corrections)
    trained = [corpus.utterances[i] for i in {i for fold in corpus.test_folds for i in fold.train}]
    parts = {"Training": trained, "Test": results.utterances}
    return environment.get_template("page.html").render(
        corpus=corpus,
        config=config,
        steps=systems.steps(config),
        bias_tables=_bias_tables(results.corrections),
        speakers=speakers,
        worst_speaker_rate=max(max(row.baseline_errors, row.errors) / row.utterances for row in speakers),
        words=words,
        worst_word_rate=max(max(row.errors_alone, row.errors) / max(row.utterances, 1) for row in words),
        word_list_name=Path(corpus.word_list).name,
        unsaid=len(set(results.words) - {utterance.word for utterance in results.utterances}),
        suspects=[row for row in ranked_suspects(results) if row.why],
        infinity=math.inf,
        thresholds=thresholds,
        cyclic=[
            system for system in dict.fromkeys([results.best, *corrected]) if results.cycle(system).any()
        ],
        confusions=pairs,
        clips=playable_errors(results, pairs),
        spectrograms=spectrograms(results, pairs),
        max_clip_s=MAX_CLIP_S,
        flagging=flagging,
        area_under_roc=area_under_roc,
        parts={name: _extent(part) for name, part in parts.items() if part},
        unheard=len(_unheard(corpus)),
        plotted_folds=MAX_PLOTTED_FOLDS,
        settings=yaml.safe_dump(results.settings, sort_keys=False, allow_unicode=True),
        versions={"Python": platform.python_version()} | {name: version(name) for name in PACKAGES},
    )


def _bias_tables(names: Sequence[str]) -> dict[str, tuple[str, dict[str, str]]]:
    """The paper's two tables and one of the other biases: a caption, and a column title for each bias."""
    first = {"sign": "sign", "tanh": "tanh", "atan": "atan", "sigmoid-1": "sigmoid (β = 1)"}
    second = {name: name.replace("sigmoid-", "β = ") for name in names if name.startswith("sigmoid")}
    second["kl"] = "KL divergence"
    others = {name: name for name in names if name not in {"none", *first, *second}}
    tables = {
        "table-1": ("Table 1. Error rates of %s in %%, with approximations to the sign function.", first),
        "table-2": ("Table 2. Error rates of %s in %%, with shifted sigmoids and the KL bias.", second),
        "table-3": ("Table 3. Error rates of %s in %%, with biases that are not in the paper.", others),
    }
    return {
        key: (caption, {name: title for name, title in titles.items() if name in names})
        for key, (caption, titles) in tables.items()
    }


def _extent(utterances: Sequence[Utterance]) -> dict[str, float]:
    return {
        "utterances": len(utterances),
        "words": len({utterance.word for utterance in utterances}),
        "speakers": len({utterance.speaker for utterance in utterances} - {""}),
        "minutes": sum(utterance.duration_s for utterance in utterances) / 60,
    }


def _unheard(corpus: Corpus) -> set[str]:
    """The words that some fold tests without having trained on them."""
    words = [utterance.word for utterance in corpus.utterances]
    missing = ({words[i] for i in fold.test} - {words[i] for i in fold.train} for fold in corpus.test_folds)
    return set().union(*missing)


def _svg_url(svg: str) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
