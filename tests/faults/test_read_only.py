"""An installation that can write neither beside itself nor into a home."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_kernels_run_with_nowhere_to_cache_them():
    sources = [
        path for name in ("maniegs", "agents", "envs") for path in ROOT.glob(f"{name}/**/*.py")
    ]
    caching = [path.name for path in sources if "njit(cache=True" in path.read_text("utf-8")]
    assert caching == ["kernels.py"], "use maniegs.base.kernels.kernel"

    script = """
import numpy as np
from maniegs.robots.dh import DHArm, Link
print(DHArm([Link(0, 1, 0, 0.1)]).covers(np.array([[0, 0, 0.5], [1, 0, 0]]), np.zeros(1)))
"""
    # Permissions would not stop root. This locator finds a folder only inside IPython.
    nowhere = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=nowhere, cwd=ROOT)
    assert printed.strip() == b"[ True False]"
