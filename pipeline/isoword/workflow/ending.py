"""What a run prints once it has succeeded."""

from collections.abc import Collection

from isoword.corpus.manifest import Corpus
from isoword.report.hypotheses import read_hypotheses
from isoword.report.wer import wer_lines
from isoword.settings import Config
from isoword.workflow.digests import lineage
from isoword.workflow.workspace import Workspace, read_note


def results(space: Workspace, config: Config, asked: Collection[str]) -> str:
    """The summary and the paths, after a run that made the stages `asked` for, or else all."""
    if not asked or "all" in asked:
        asked = space.results if Corpus.load(space.corpus).test_folds else ["model"]
    lines = []
    if "report" in asked:
        lines += [space.summary.read_text(encoding="utf-8").rstrip(), ""]
    elif "hypotheses" in asked:
        lines += [_error_rate(space), ""]
    left = [stage for stage, path in space.results.items() if stage not in asked and path.exists()]
    if stale := [stage for stage in left if read_note(space.lineage(stage)) != lineage(stage, config, space)]:
        lines.append(f"Left from an earlier run, and perhaps out of date: {', '.join(stale)}")
    made = [f"{stage.capitalize()}: {path}" for stage, path in space.results.items() if stage in asked]
    return "\n".join(lines + (made or [f"Up to date in {space.out}: {', '.join(sorted(asked))}"]))


def _error_rate(space: Workspace) -> str:
    corpus = Corpus.load(space.corpus)
    said = {utterance.id: utterance.word for utterance in corpus.utterances}
    lines = wer_lines((said[name], heard) for name, heard in read_hypotheses(space.hypotheses).items())
    return f"{lines}\nThe speech is synthetic." if corpus.synthetic else lines
