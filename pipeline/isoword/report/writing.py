"""Writing a report's folder: the page, its plots, the tables and the terminal's summary."""

from pathlib import Path

from isoword.files import replacing
from isoword.report import figures, page, tables
from isoword.report.results import Results
from isoword.report.summary import summary


def write_report(results: Results, folder: Path) -> None:
    plots = figures.draw(results)
    for name, svg in plots.items():
        if svg is None:  # an earlier run may have drawn it
            (folder / f"{name}.svg").unlink(missing_ok=True)
        else:
            _write(folder / f"{name}.svg", svg)
    tables.write_tables(results, folder)
    _write(folder / "summary.txt", summary(results))
    _write(folder / "index.html", page.render(results, plots))


def _write(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8")
