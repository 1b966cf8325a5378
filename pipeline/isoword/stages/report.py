"""Write the page, its plots, the tables and the terminal's summary."""

import logging
from pathlib import Path

from isoword.files import replacing
from isoword.outputs import Outputs
from isoword.report import figures, page, tables
from isoword.report.results import Results
from isoword.report.summary import summary
from isoword.settings import Config

logger = logging.getLogger(__name__)


def run(outputs: Outputs, config: Config) -> None:
    results = Results(outputs, config)
    plots = figures.draw(results)
    for name, svg in plots.items():
        if svg is None:  # an earlier run may have drawn it
            (outputs.report / f"{name}.svg").unlink(missing_ok=True)
        else:
            _write(outputs.report / f"{name}.svg", svg)
    tables.write_spreadsheets(results, outputs.report)
    _write(outputs.report / "error_rates.tsv", tables.error_rates(results))
    _write(outputs.report / "summary.txt", summary(results))
    _write(outputs.report / "index.html", page.render(results, plots))
    logger.info("Wrote %s", outputs.report / "index.html")


def _write(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8")
