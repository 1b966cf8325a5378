"""What the command line sets up before NumPy, Numba or Snakemake loads."""

import gc
import os
import tempfile
from contextlib import suppress

BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def set_up() -> None:
    # Sums must not depend on the cores, so isoword does its own threading.
    os.environ.update(dict.fromkeys(BLAS_THREADS, "1"))
    # Importing these libraries makes many objects and no garbage, and looking for it slows the start.
    gc.set_threshold(200_000)
    # Snakemake needs the user's cache folder, and so do compiled kernels under a read-only install.
    if not _writable(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")):
        spare = os.path.join(tempfile.gettempdir(), f"isoword-cache-{os.getuid()}")
        if not (_writable(spare) and os.lstat(spare).st_uid == os.getuid()):  # kernels are code
            spare = tempfile.mkdtemp(prefix="isoword-cache-")
        os.environ["XDG_CACHE_HOME"] = spare


def _writable(path: str) -> bool:
    """Make the folder if it can be made, and tell whether it can be written."""
    with suppress(OSError):
        os.makedirs(path, mode=0o700, exist_ok=True)
    return os.path.isdir(path) and os.access(path, os.W_OK)
