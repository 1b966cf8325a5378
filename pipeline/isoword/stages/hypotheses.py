"""Write the recommended system's answer for each test utterance."""

from isoword.corpus.manifest import Corpus, kaldi_id
from isoword.decoding.answers import Answer, answer_rows
from isoword.decoding.decide import decide
from isoword.files import replacing
from isoword.outputs import Outputs, recommended
from isoword.settings import Config
from isoword.stages.scored import fold_scores, word_priors
from isoword.tables.writing import write_tsv


def run(outputs: Outputs, config: Config) -> None:
    corpus = Corpus.load(outputs.corpus)
    priors, answers = word_priors(config, corpus), []
    for scores in fold_scores(outputs, config, corpus, *recommended(config)):
        decision = decide(
            scores,
            correction=config["recommended"]["correction"],
            priors=priors,
            games=config["correction"]["games"],
            seed=config["seed"],
        )
        answers += answer_rows(scores, decision)
    answers.sort()
    rows = [(name, word, f"{confidence:.4f}", int(cycle)) for name, word, confidence, cycle in answers]
    write_tsv(outputs.hypotheses, Answer._fields, rows)
    with replacing(outputs.kaldi_text) as partial:
        lines = (f"{kaldi_id(name)} {word}".rstrip() + "\n" for name, word, *_ in answers)
        partial.write_text("".join(lines), encoding="utf-8")
