"""Compiles the kernels while installing, into `resources/kernels`.

They are used only on this processor with this numba. Whatever is missing is compiled on first use,
so nothing here may fail an install.
"""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The installer shows no progress meanwhile. On a slow machine this still covers the examples.
_MOST_SECONDS = 45
_COMPILE = """
import sys
sys.path.append(sys.argv[1])
from solver.runtime.compiling import compile_all, kernel_files
from solver.runtime.kernel_cache import INSTALLED
for outdated in set(INSTALLED.glob("*")) - set(kernel_files()):
    outdated.unlink()
compile_all()
"""


class CompileKernels(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        cache = {"HBOA_STUDIO_CACHE": str(Path(self.root, "resources"))}
        with suppress(subprocess.TimeoutExpired):
            command = [sys.executable, "-P", "-c", _COMPILE, self.root]
            subprocess.run(command, env=os.environ | cache, timeout=_MOST_SECONDS, check=False)
