"""Confine students' code with bubblewrap: no network, and no files but Python's and its own."""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import blindcent_lite
from blindcent_lite.notebook import MODE_VARIABLE
from blindcent_lite.wheels import cache_folder

LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/alternatives", "/etc/ld.so.cache")
PROBE = "import importlib.util as u; u.find_spec('blindcent_lite') or exit('no blindcent_lite')"
WITHOUT = "To go on without it, add SANDBOX=no: students' code can then do whatever you can."


@dataclass
class Sandbox:
    """`private` folders stay hidden even if they lie inside one that Python needs, such as /usr."""

    private: list[Path]

    def command(self, scratch: Path) -> list[str]:
        """What goes before a command to confine it. `scratch` is all that it can write to."""
        python = [sys.prefix, sys.base_prefix, Path(sys.executable).resolve().parent.parent]
        data = cache_folder().resolve()
        shown = [*LIBRARIES, *python, *blindcent_lite.__path__, data]
        mounts = [["--ro-bind-try", str(path), str(path)] for path in shown]
        mounts += [["--tmpfs", str(path)] for path in self.private if path.is_dir()]
        mounts += [["--tmpfs", "/tmp"], ["--bind", str(scratch), str(scratch)]]
        mounts.sort(key=lambda mount: len(Path(mount[-1]).parts))  # a folder, then what is in it
        environment = {
            "HOME": str(scratch),
            "BLINDCENT_DATA": str(data),
            MODE_VARIABLE: "test",  # no progress bars
            "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),  # some Pythons need it
            "OMP_NUM_THREADS": "1",
        }
        return [
            # bubblewrap has its own option for this only from version 0.5.
            *("/usr/bin/env", "-i", *(f"{name}={value}" for name, value in environment.items())),
            *(str(shutil.which("bwrap")), "--unshare-all", "--cap-drop", "ALL", "--new-session"),
            *("--die-with-parent", "--proc", "/proc", "--dev", "/dev"),
            *(word for mount in mounts for word in mount),
        ]

    def __post_init__(self) -> None:
        """Refuse to go on unless the sandbox can run the package, or everyone would score zero."""
        if not shutil.which("bwrap"):
            raise ValueError(
                "Students' code runs under bubblewrap, which is not installed. On Linux or WSL, "
                f"install it, as with `sudo apt install bubblewrap`. {WITHOUT}"
            )
        with tempfile.TemporaryDirectory() as scratch:
            command = [*self.command(Path(scratch)), sys.executable, "-c", PROBE]
            probe = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if probe.returncode:
            raise ValueError(
                "Students' code runs under bubblewrap, which cannot start: "
                f"{probe.stderr.strip()}. For Ubuntu 24.04, see 'The sandbox' in "
                f"book/teaching.md. {WITHOUT}"
            )
