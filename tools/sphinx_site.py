"""A Sphinx extension that fits Jupyter Book's site to this book."""

import os
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from blindcent_lite.notebook import MODE_VARIABLE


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
    from classroom import site_handouts

    site_handouts(Path(app.srcdir) / "_build" / "handouts")


def setup(app: Sphinx) -> dict[str, bool]:
    os.environ[MODE_VARIABLE] = "site"
    app.connect("builder-inited", write_handouts)
    app.connect("html-page-context", drop_thebe, priority=900)
    return {"parallel_read_safe": True}
