"""The link between a running notebook and the pages built from it."""

import os

#: Set to "site" while the book builds and to "test" while its outputs are checked.
MODE_VARIABLE = "BLINDCENT_MODE"


def is_live() -> bool:
    """Tell whether a person is running this notebook, so that progress is worth showing."""
    return not os.environ.get(MODE_VARIABLE)


def is_building_site() -> bool:
    """Tell whether the output is bound for a static page, which has no kernel behind it."""
    return os.environ.get(MODE_VARIABLE) == "site"


def quote(**results: object) -> None:
    """Hand results to the surrounding prose, where the ``glue:text`` role inserts them.

    A live notebook prints them, since its prose cannot follow a reader's changes.
    """
    from IPython.display import display

    # This is MyST-NB's record format, written directly so that chapters run without that tool.
    prefix = "application/papermill.record/"
    for name, value in results.items():
        record = {"scrapbook": {"name": name, "mime_prefix": prefix}}
        display({f"{prefix}text/plain": repr(str(value))}, raw=True, metadata=record)
    if is_live():
        print(", ".join(f"{name} = {value}" for name, value in results.items()))
