"""Write the recommended system's answer for each test utterance."""

from isoword.corpus.manifest import Corpus
from isoword.decoding.answers import answer_rows
from isoword.decoding.decide import decide
from isoword.outputs import Outputs, recommended
from isoword.report.hypotheses import write_hypotheses
from isoword.settings import Config
from isoword.stages.scored import fold_scores, word_priors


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
    write_hypotheses(answers, outputs)
