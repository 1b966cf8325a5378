"""Where the files that ship with isoword lie, in a checkout and in an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "shipped_files" if (PACKAGE / "shipped_files").is_dir() else PACKAGE.parents[1]
SNAKEFILE = ROOT / "Snakefile"
CONFIG = ROOT / "config"


def find(path: Path) -> Path:
    """`path`, or else the shipped file that it names, such as config/fsdd.yaml or demo/train."""
    for top, folder in {"config": ROOT, "demo": PACKAGE}.items():
        if path.parts[:1] == (top,) and not path.exists() and (folder / path).exists():
            return folder / path
    return path
