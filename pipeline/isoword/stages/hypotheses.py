"""Write the recommended system's answer for each test utterance."""

from pathlib import Path

from isoword.corpus.manifest import Corpus, kaldi_id
from isoword.decoding.correction import correct
from isoword.decoding.priors import read_priors
from isoword.decoding.scores import Scores
from isoword.files import replacing
from isoword.layout import Layout, recommended
from isoword.settings import Config


def run(layout: Layout, config: Config) -> None:
    corpus, settings = Corpus.load(layout.corpus), config["correction"]
    words = corpus.test_vocabulary
    priors = read_priors(Path(settings["priors"]), words) if settings["priors"] else None
    answers: list[tuple[str, str, float, bool]] = []
    for fold in corpus.test_folds:
        scores = Scores.load(
            [layout.scores(fold.name, *recommended(config), n) for n in range(config["shards"])]
        )
        decision = correct(
            scores.loglik,
            speakers=scores.speakers,
            bias=config["recommended"]["correction"],
            priors=priors,
            scale=scores.scale,
            games=settings["games"],
            seed=config["seed"],
        )
        heard = [words[label] if label >= 0 else "" for label in decision.labels]
        answers += zip(scores.utterances.tolist(), heard, decision.confidence, decision.cycle, strict=True)
    answers.sort()
    table = (f"{name}\t{word}\t{confidence:.4f}\t{cycle:d}\n" for name, word, confidence, cycle in answers)
    with replacing(layout.hypotheses) as partial:
        partial.write_text("utterance\tword\tconfidence\tcycle\n" + "".join(table), encoding="utf-8")
    with replacing(layout.kaldi_text) as partial:
        lines = (f"{kaldi_id(name)} {word}".rstrip() + "\n" for name, word, *_ in answers)
        partial.write_text("".join(lines), encoding="utf-8")
