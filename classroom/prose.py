"""Typeset Markdown and LaTeX, for a page that has no script and needs no network.

The book's MathJax draws each formula here, as a picture. HTML, links and images stay as typed.
"""

import json
import re
from base64 import b64encode
from functools import cache
from html import escape
from importlib.resources import files

from markdown_it import MarkdownIt
from quickjs import Context, JSException

from classroom.course import digest

MATHJAX = files("sphinx-mathjax-offline") / "static" / "mathjax"
COMPONENTS = (
    "loader",
    "core",
    "adaptors/liteDOM",
    "input/tex-full",
    "output/svg",
    "output/svg/fonts/tex",
)
DRAW = """
const parts = MathJax._;
const adaptor = parts.adaptors.liteAdaptor.liteAdaptor();
const handler = new parts.handlers.html.HTMLHandler.HTMLHandler(adaptor);
const OutputJax = new parts.output.svg_ts.SVG({font: new parts.output.svg.fonts.tex_ts.TeXFont()});
const unwanted = ["action", "bussproofs", "html", "noerrors", "noundefined"];
const packages = parts.input.tex.AllPackages.AllPackages.filter(name => !unwanted.includes(name));
function draw(tex, display, definitions) {
  // Made afresh each time, so that one student's macros cannot reach another's formulas.
  const InputJax = new parts.input.tex_ts.TeX({packages, formatError: (_, e) => { throw e; }});
  const page = handler.create("", {InputJax, OutputJax});
  for (const earlier of JSON.parse(definitions)) page.convert(earlier);
  return adaptor.serializeXML(adaptor.firstChild(page.convert(tex, {display})));
}"""
TABLE_RULES = "<style>[data-line], [data-frame] { stroke-width: 70px; fill: none }</style>"
SECONDS_FOR_A_FORMULA = 10

# JupyterLab's rules: a formula may span lines but no empty one, and braces may hold a dollar sign.
FORMULA = r"(?> \\. | \{ (?: [^{}\n] | \{[^{}\n]*\} )*+ \} | (?!\n\s*\n) . )+?"
CODE_OR_FORMULA = re.compile(
    rf"""
      ^[ ]* (?P<fence>```+|~~~+) [^`\n]*\n .*? ^[ ]*(?P=fence)
    | (?P<ticks>`++) [^\n]+? (?P=ticks)
    | \$\$ (?P<dollars>{FORMULA}) \$\$   | \\\\\[ (?P<brackets>{FORMULA}) \\\\\]
    | \$(?!\$) (?P<dollar>{FORMULA}) \$ | \\\\\( (?P<parentheses>{FORMULA}) \\\\\)
    | (?P<environment> \\begin(?P<name>\{{\w+\*?\}}) {FORMULA} \\end(?P=name) )
    | \\. | \$\$
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
INLINE, DISPLAYED = ("dollar", "parentheses"), ("dollars", "brackets", "environment")
DEFINITION = r"\\(def|let|(re)?newcommand|DeclareMathOperator)\b"
MARKDOWN = MarkdownIt("js-default").disable(["link", "autolink", "reference", "image"])


def typeset(text: str) -> str:
    """Formulas are taken out before the Markdown is parsed, or it would read lists in them."""
    formulas: list[re.Match] = []
    definitions: list[str] = []
    tag = f"@@{digest(text)}-"  # which the text itself cannot hold

    def take_out(match: re.Match) -> str:
        if match.lastgroup not in INLINE + DISPLAYED:
            return match[0]
        formulas.append(match)
        return f"{tag}{len(formulas) - 1}@@"

    def put_back(match: re.Match) -> str:
        if match["code"]:
            return re.sub(rf"{tag}(\d+)@@", lambda at: escape(formulas[int(at[1])][0]), match[0])
        formula = formulas[int(match["number"])]
        tex, display = formula[formula.lastgroup or 0], formula.lastgroup in DISPLAYED
        picture = _picture(tex, display, json.dumps(definitions))
        if picture and re.search(DEFINITION, tex):
            definitions.append(tex)
        shown = picture or f"<code>{escape(tex)}</code>"
        return f'<span class="math{" display" * display}">{shown}</span>'

    html = MARKDOWN.render(CODE_OR_FORMULA.sub(take_out, text))
    return re.sub(rf"(?s)(?P<code><code.*?</code>)|{tag}(?P<number>\d+)@@", put_back, html)


@cache
def _picture(tex: str, display: bool, definitions: str) -> str:
    """Empty if MathJax cannot draw it."""
    try:
        svg = _mathjax().get("draw")(tex, display, definitions)
    except JSException:
        return ""
    # MathJax gives the baseline as a style, and a numbered equation's width as a least width.
    opening = svg[: svg.index(">")]
    sizes = dict(re.findall(r"(vertical-align|width|height)(?:: |=.)(-?[\d.]+ex)", opening))
    style = "; ".join(f"{name}: {size}" for name, size in sizes.items())
    # Inside <img>, an SVG follows no link, runs no script and fetches nothing.
    picture = b64encode(svg.replace(">", f">{TABLE_RULES}", 1).encode(errors="replace")).decode()
    source = f"data:image/svg+xml;base64,{picture}"
    return f'<img class="formula" alt="{escape(tex)}" style="{style}" src="{source}">'


@cache
def _mathjax() -> Context:
    engine = Context()
    engine.eval("var global = globalThis;")
    for component in COMPONENTS:
        engine.eval((MATHJAX / f"{component}.js").read_text(encoding="utf-8"))
    engine.eval(DRAW)
    engine.set_time_limit(SECONDS_FOR_A_FORMULA)
    return engine
