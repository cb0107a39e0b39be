"""Run a student's notebook for nbgrader, so that a runaway cell costs only its own points."""

import tempfile
from subprocess import DEVNULL
from typing import Any

from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import Execute

from classroom.course import QUIET, cell_name

OUTPUT_LIMIT = 5_000_000  # characters from one cell; a figure takes about 50,000
MOST_STOPS = 8


class ContainedRun:
    """An nbgrader preprocessor. When a cell has to be stopped, it starts afresh without it.

    Interrupting is not enough: a loop can swallow the interrupt, and a kernel can die.
    """

    def __init__(self, time_limit: int) -> None:
        self.time_limit = time_limit
        self.stopped: dict[int, str] = {}
        self.notes: list[str] = []

    def __call__(self, notebook: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        while len(self.stopped) < MOST_STOPS:
            attempt = _Attempt(self.stopped, self.time_limit)
            try:
                with tempfile.TemporaryDirectory() as scratch:
                    attempt.preprocess(notebook, {"metadata": {"path": scratch}})
                return notebook, resources
            except CellTimeoutError:
                cause = f"ran for more than {self.time_limit} s"
            except DeadKernelError:
                cause = "printed too much" if attempt.flooded else "stopped the kernel"
            self.stopped[attempt.index] = cause
            name = cell_name(notebook.cells[attempt.index]) or f"number {attempt.index + 1}"
            self.notes.append(f"Cell {name} {cause}, and was skipped.")
        raise RuntimeError(f"gave up after stopping {MOST_STOPS} cells")


class _Attempt(Execute):
    def __init__(self, stopped: dict[int, str], time_limit: int) -> None:
        super().__init__(
            timeout=time_limit,
            interrupt_on_timeout=False,
            iopub_timeout=time_limit,
            startup_timeout=300,
            shutdown_kernel="immediate",
            record_timing=False,
            log=QUIET,
        )
        self.stopped = stopped
        self.index = 0
        self.printed = 0

    @property
    def flooded(self) -> bool:
        return self.printed > OUTPUT_LIMIT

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
            self.km.provisioner.process.kill()
            return None
        if msg["msg_type"] == "stream":
            msg["content"]["name"] = "stdout"  # nbgrader fails a test that merely prints a warning
        return super().output(outs, msg, display_id, cell_index)
