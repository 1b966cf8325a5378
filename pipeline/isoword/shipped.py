"""Where the files that ship with isoword lie, in a checkout and in an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "shipped_files" if (PACKAGE / "shipped_files").is_dir() else PACKAGE.parents[1]
SNAKEFILE = ROOT / "Snakefile"
CONFIG = ROOT / "config"


def find(path: Path) -> Path:
    """`path`, or else the shipped recipe or profile that it names, such as config/fsdd.yaml."""
    if not path.exists() and path.parts[:1] == ("config",) and (ROOT / path).exists():
        return ROOT / path
    return path
