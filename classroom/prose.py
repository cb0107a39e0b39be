"""Typeset a student's Markdown and LaTeX, with no script and no network.

Formulas become MathML, which browsers draw themselves. HTML, links and images stay as typed.
"""

from html import escape

from docutils.utils.math.latex2mathml import tex2mathml
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin


def typeset(text: str) -> str:
    markdown = MarkdownIt("js-default", {"html": False})
    markdown.disable(["link", "autolink", "reference", "image"])
    markdown.use(
        dollarmath_plugin,
        allow_labels=False,  # a label becomes a link
        double_inline=True,
        renderer=lambda tex, options: _formula(tex, options["display_mode"]),
    )
    markdown.use(amsmath_plugin, renderer=lambda tex: _formula(tex, True))
    return markdown.render(text)


def _formula(tex: str, display: bool) -> str:
    try:
        return tex2mathml(tex, as_block=display)
    except Exception:  # docutils knows only part of LaTeX, and fails on the rest in many ways
        return f"<code>{escape(tex)}</code>"
