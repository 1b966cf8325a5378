"""hypotheses.tsv and hypotheses.txt: the recommended system's answer for each test utterance."""

from collections.abc import Iterable
from pathlib import Path

from isoword.corpus.manifest import kaldi_id
from isoword.errors import IsowordError
from isoword.files import replacing
from isoword.outputs import Outputs
from isoword.tables.reading import read_table
from isoword.tables.writing import write_tsv

HEADER = ["utterance", "word", "confidence", "cycle"]


def write_hypotheses(answers: Iterable[tuple[str, str, float, int]], outputs: Outputs) -> None:
    """Each answer has the columns of HEADER. The text file is in the form of Kaldi's `text`."""
    rows = [
        (name, word, f"{confidence:.4f}", int(cycle)) for name, word, confidence, cycle in sorted(answers)
    ]
    write_tsv(outputs.hypotheses, HEADER, rows)
    with replacing(outputs.kaldi_text) as partial:
        lines = (f"{kaldi_id(name)} {word}".rstrip() + "\n" for name, word, *_ in rows)
        partial.write_text("".join(lines), encoding="utf-8")


def read_hypotheses(path: Path) -> dict[str, str]:
    """The word of each utterance; "" for no answer."""
    rows = read_table(path)
    if not rows or rows[0][1] != HEADER:
        raise IsowordError(f"{path}: expected the columns {', '.join(HEADER)}, as isoword writes them")
    for number, cells in rows:
        if len(cells) != len(HEADER):
            raise IsowordError(f"{path}:{number}: expected {len(HEADER)} cells, not {len(cells)}")
    return {cells[0]: cells[1] for _, cells in rows[1:]}
