"""The whole synthetic demo, with and without compiled kernels."""

from benchmarks.bench import Bench
from benchmarks.measure import ISOWORD, show, spend


def run(bench: Bench) -> None:
    cache = bench.folder / "kernels"
    cold, warm = (
        spend(
            *ISOWORD,
            "run",
            "--cores=2",
            "--out",
            bench.folder / name,
            NUMBA_CACHE_DIR=cache,
            XDG_CACHE_HOME=cache,
        ).wall_s
        for name in ("cold", "warm")
    )
    show("The whole demo on 2 cores", f"{warm:.1f} s; the first run takes {cold - warm:.1f} s more")
    show("A run with nothing to do", f"{spend(*ISOWORD, 'run', '--out', bench.folder / 'warm').wall_s:.2f} s")
