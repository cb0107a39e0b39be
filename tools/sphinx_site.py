"""A Sphinx extension that fits Jupyter Book's site to this book."""

import os
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx

from blindcent_lite.notebook import MODE_VARIABLE
from classroom import site_handouts
from tools.chapters import CHAPTERS
from tools.readable import readable


def drop_thebe(
    _app: Sphinx, _page: str, _template: str, context: dict[str, Any], _tree: Any
) -> None:
    """Remove Thebe, which the book does not use and whose script fails on every page."""
    for key in ("script_files", "css_files"):
        context[key][:] = [
            asset
            for asset in context[key]
            if "thebe" not in f"{asset.filename} {asset.attributes}".lower()
        ]


def write_handouts(app: Sphinx) -> None:
    site_handouts(Path(app.srcdir) / "_build" / "handouts")


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    if error is None and app.builder.format == "html":
        for path in CHAPTERS:
            nbformat.write(readable(path), Path(app.outdir, "_sources", "book", path.name))


def setup(app: Sphinx) -> dict[str, bool]:
    os.environ[MODE_VARIABLE] = "site"
    app.connect("builder-inited", write_handouts)
    app.connect("html-page-context", drop_thebe, priority=900)
    app.connect("build-finished", write_downloads)
    return {"parallel_read_safe": True}
