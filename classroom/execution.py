"""Run a student's notebook, so that a runaway cell costs only its own points."""

import logging
import sys
import tempfile
from base64 import b64decode
from pathlib import Path
from subprocess import DEVNULL
from typing import Any, cast

from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import Execute

from classroom.course import write_whole
from classroom.repair import helpers
from classroom.sandbox import Sandbox

OUTPUT_LIMIT = 5_000_000  # characters from one cell; a figure takes about 50,000
MOST_STOPS = 8
# There is no screen, so whichever backend the code asks for, its figures go into the notebook.
INLINE_FIGURES = """
import matplotlib
matplotlib.use = lambda *_, **__: None
shell = get_ipython()
shell.enable_matplotlib = lambda *_, enable=shell.enable_matplotlib: enable("inline")
del matplotlib, shell
"""


def run_contained(
    notebook: NotebookNode, time_limit: int, sandbox: Sandbox | None
) -> dict[int, str]:
    """Run a notebook in place. Return why cells were stopped, and give up at MOST_STOPS of them.

    Each stop means a fresh start, for a loop can swallow an interrupt, and a kernel can die.
    """
    stopped: dict[int, str] = {}
    while len(stopped) < MOST_STOPS:
        attempt = _Attempt(stopped, time_limit, sandbox)
        try:
            with tempfile.TemporaryDirectory() as scratch:
                (folder := Path(scratch, "work").resolve()).mkdir()
                for path, content in helpers(notebook):
                    write_whole(folder / path, b64decode(content))
                attempt.preprocess(notebook, {"metadata": {"path": str(folder)}})
            break
        except CellTimeoutError:
            stopped[attempt.index] = f"ran for more than {time_limit} s"
        except DeadKernelError:
            stopped[attempt.index] = "printed too much" if attempt.flooded else "stopped the kernel"
    return stopped


class _Kernel(AsyncKernelManager):
    """This Python, reached through socket files, since the sandbox shares no network with us."""

    def __init__(self, scratch: Path, sandbox: Sandbox | None) -> None:
        super().__init__(
            transport="ipc", ip=str(scratch / "s"), connection_file=str(scratch / "kernel.json")
        )
        self.launcher = sandbox.command(scratch) if sandbox else []

    def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
        kernel = [sys.executable, "-m", "ipykernel_launcher", "-f", self.connection_file]
        return [*self.launcher, *kernel, "-c", INLINE_FIGURES, *(extra_arguments or [])]


class _Attempt(Execute):
    def __init__(self, stopped: dict[int, str], time_limit: int, sandbox: Sandbox | None) -> None:
        super().__init__(
            timeout=time_limit,
            interrupt_on_timeout=False,
            iopub_timeout=time_limit,
            startup_timeout=300,
            shutdown_kernel="immediate",
            record_timing=False,
            coalesce_streams=True,
            log=logging.Logger("kernel", logging.CRITICAL),  # notes tell the teacher instead
        )
        self.stopped, self.sandbox = stopped, sandbox
        self.index = self.printed = 0

    @property
    def flooded(self) -> bool:
        return self.printed > OUTPUT_LIMIT

    def create_kernel_manager(self) -> _Kernel:
        self.km = _Kernel(Path(self.resources["metadata"]["path"]).parent, self.sandbox)
        return self.km

    def start_new_kernel(self, **options: Any) -> None:
        # What a student's code writes must not reach the teacher's terminal.
        super().start_new_kernel(stdout=DEVNULL, stderr=DEVNULL, **options)

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> Any:
        if index in self.stopped:
            message = f"This cell {self.stopped[index]}."
            cell.outputs = [new_output("error", ename="Stopped", evalue=message, traceback=[])]
            return cell, resources
        self.index, self.printed = index, 0
        return super().preprocess_cell(cell, resources, index)

    def on_cell_executed(self, **details: Any) -> None:
        # exit() replies first and dies later, which would put the blame on the next cell.
        payload = details["execute_reply"]["content"].get("payload", [])
        if self.flooded or any(item.get("source") == "ask_exit" for item in payload):
            raise DeadKernelError("The kernel is exiting")
        super().on_cell_executed(**details)

    def output(self, outs: list, msg: dict, display_id: str | None, cell_index: int) -> Any:
        self.printed += len(str(msg["content"]))
        if self.flooded:
            cast(Any, self.km.provisioner).process.kill()
            return None
        if msg["msg_type"] == "stream":
            msg["content"]["name"] = "stdout"  # nbgrader fails a test that merely prints a warning
        return super().output(outs, msg, display_id, cell_index)
