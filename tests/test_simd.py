"""Machines with different processors may share one Numba cache."""

import os
import subprocess
import sys

KERNEL = """
from isoword.simd import LANES, kernel

@kernel
def lanes():
    return LANES
"""

# Stands in for a processor without AVX-512 and for one with it. The kernel itself needs no vector.
MACHINE = """
import sys
from numba.core import codegen

real, codegen.get_host_cpu_features = codegen.get_host_cpu_features, lambda: sys.argv[1]
import isoword.simd
codegen.get_host_cpu_features = real

import probe
print(probe.lanes(), sum(probe.lanes.stats.cache_hits.values()))
"""


def test_each_vector_width_has_kernels_of_its_own(tmp_path):
    (tmp_path / "probe.py").write_text(KERNEL)
    shared = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def lanes_and_cache_hits(features):
        command = [sys.executable, "-c", MACHINE, features]
        return subprocess.check_output(command, cwd=tmp_path, env=shared, text=True).split()

    assert lanes_and_cache_hits("+avx512f") == ["16", "0"]
    assert lanes_and_cache_hits("+avx2") == ["8", "0"]
    assert lanes_and_cache_hits("+avx512f") == ["16", "1"]
