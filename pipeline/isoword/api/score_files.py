"""Any classifier's log-likelihoods, from the files that a user gives."""

import zipfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tokenize import TokenError

import numpy as np

from isoword.decoding.batch import as_matrix
from isoword.decoding.scores import Scores
from isoword.errors import IsowordError
from isoword.tables.headings import is_heading
from isoword.tables.reading import read_lines, read_table
from isoword.tables.scores import ScoreTable, counting_columns, read_score_table


def read_scores(paths: Sequence[Path], *, words: Path | None = None, speakers: Path | None = None) -> Scores:
    """Read a .npy matrix, a table, or the .npz shards of a run. Unnamed rows and columns count from 0.

    `words` and `speakers` are files of names that replace those in `paths`.
    """
    path, own = paths[0], None
    if all(shard.suffix.lower() == ".npz" for shard in paths):
        own = _read_shards(paths)
        table = ScoreTable(own.loglik, own.utterances.tolist(), own.words.tolist(), own.speakers.tolist())
    elif len(paths) > 1:
        raise IsowordError("give one file of scores; only the .npz shards of a run can be joined")
    else:
        table = ScoreTable(_read_matrix(path)) if path.suffix.lower() == ".npy" else read_score_table(path)
    _check_logarithms(path, table.loglik)
    rows, columns = table.loglik.shape
    if speakers:
        table = _with_speakers(table, speakers)
    names = _read_class_names(words, columns) if words else table.words
    if names is not None and len(names) != columns:
        raise IsowordError(f"{words or path}: there are {len(names)} words for {columns} columns of scores")
    for kind, source, labels in (("class", words or path, names), ("utterance", path, table.utterances)):
        if labels and (repeated := Counter(labels).most_common(1)[0])[1] > 1:
            raise IsowordError(f"{source}: the {kind} {repeated[0]!r} is there {repeated[1]} times")
    return Scores(
        loglik=table.loglik,
        utterances=np.array(table.utterances or range(rows), dtype=str),
        words=np.array(names or range(columns), dtype=str),
        speakers=np.array(table.speakers or [""] * rows, dtype=str),
        scale=own.scale if own else np.ones(rows),
        presence=own.presence if own else 1.0,
        agreement=own.agreement if own else 1.0,
    )


def _read_class_names(path: Path, columns: int) -> list[str]:
    """A name for each column: one a line, perhaps under a heading, or all in one row."""
    rows = [[cell for cell in cells if cell] for _, cells in read_table(path)]
    if len(rows) == 1:
        return rows[0]
    is_plain = all(len(cells) == 1 for cells in rows)
    names = [cells[0] for cells in rows] if is_plain else [line for _, line in read_lines(path)]
    if len(names) == columns + 1 and is_heading(names[0], "word"):
        names, rows = names[1:], rows[1:]
    if rows and all(len(cells) > 1 for cells in rows) and not all(", " in name for name in names):
        raise IsowordError(f"{path}: give one name a line, with no other columns")
    return names


def _read_matrix(path: Path) -> np.ndarray:
    try:
        with path.open("rb") as file:
            loglik = as_matrix(np.lib.format.read_array(file))
        if len(loglik) > 2 and (counting := counting_columns(loglik)):
            raise IsowordError(f"column {counting[0]}, from 0, seems to hold ids or labels; remove it")
        return loglik
    except IsowordError as error:
        raise IsowordError(f"{path}: {error}") from None
    except (ValueError, SyntaxError, TokenError):
        raise IsowordError(f"{path}: this is not a whole matrix of numbers from numpy.save") from None


def _read_shards(paths: Sequence[Path]) -> Scores:
    try:
        scores = Scores.load(paths)
        as_matrix(scores.loglik)
        if any(not np.array_equal(np.load(path)["words"], scores.words) for path in paths):
            raise IsowordError("these files have different words")
        return scores
    except IsowordError as error:
        raise IsowordError(f"{', '.join(map(str, paths))}: {error}") from None
    except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile):
        raise IsowordError(
            f"{', '.join(map(str, paths))}: a .npz file must hold the arrays loglik, utterances, words, "
            "speakers and scale, in matching sizes; save a bare matrix with numpy.save"
        ) from None


def _check_logarithms(path: Path, loglik: np.ndarray) -> None:
    if loglik.size and loglik.min() >= 0 and np.allclose(loglik.sum(axis=1), 1, atol=0.02):
        raise IsowordError(f"{path}: each row sums to 1, so these are probabilities; give their logarithms")


def _with_speakers(table: ScoreTable, path: Path) -> ScoreTable:
    """Take the speakers from lines of `utterance speaker`, or from one speaker a line in the rows' order."""
    rows = [cells for _, cells in read_table(path)]
    for k, header in enumerate(rows[:4]):
        headings = header if len(header) > 1 else header[0].split()
        if speaker := [c for c, heading in enumerate(headings) if is_heading(heading, "speaker")]:
            rows = rows[k + 1 :]
            if len(header) > 1:
                utterance = [
                    c for c, heading in enumerate(headings) if is_heading(heading, "utterance", "path")
                ] or [0]
                columns = dict.fromkeys([utterance[0], speaker[0]])
                rows = [[cells[c] if c < len(cells) else "" for c in columns] for cells in rows]
            break
    else:
        rows = [[cell for cell in cells if cell] for cells in rows]
    pairs = [cells if len(cells) > 1 else cells[0].split() for cells in rows]
    ids, names = table.utterances, [cells[0] for cells in rows]
    if all(len(pair) == 2 for pair in pairs) and len(speaker_of := dict(pairs)) == len(pairs):
        ids = ids or list(speaker_of)
        if missing := [name for name in ids if name not in speaker_of]:
            raise IsowordError(f"{path}: {len(missing)} utterances have no line, such as {missing[0]!r}")
        names = [speaker_of[name] for name in ids]
    elif any(len(cells) > 1 for cells in rows) or (
        ids and pairs and len(pairs[0]) > 1 and pairs[0][0] in ids
    ):
        raise IsowordError(f"{path}: each utterance needs just one line, with its id and then its speaker")
    if len(names) != len(table.loglik):
        raise IsowordError(f"{path}: there are {len(names)} speakers for {len(table.loglik)} rows of scores")
    return table._replace(utterances=ids, speakers=names)
