"""Write the page, its plots, the tables and the terminal's summary."""

import logging
from pathlib import Path

from isoword.files import replacing
from isoword.layout import Layout
from isoword.report import figures, page, tables
from isoword.report.results import Results
from isoword.report.summary import summary
from isoword.settings import Config

logger = logging.getLogger(__name__)


def run(layout: Layout, config: Config) -> None:
    results = Results(layout, config)
    plots = figures.draw(results)
    for name, svg in plots.items():
        if svg is None:  # an earlier run may have drawn it
            (layout.report / f"{name}.svg").unlink(missing_ok=True)
        else:
            _write(layout.report / f"{name}.svg", svg)
    tables.write_spreadsheets(results, layout.report)
    _write(layout.report / "error_rates.tsv", tables.error_rates(results))
    _write(layout.report / "summary.txt", summary(results))
    _write(layout.report / "index.html", page.render(results, plots))
    logger.info("Wrote %s", layout.report / "index.html")


def _write(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8")
