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
  for (const earlier of JSON.parse(definitions)) try { page.convert(earlier); } catch {}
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
DISPLAYED = ("dollars", "brackets", "environment")
CENTRED = "display: block; text-align: center; margin: 1em 0"  # Canvas's copy has no style sheet
DEFINITION = r"\\(def|let|(re)?newcommand|DeclareMathOperator)\b"
MARKDOWN = MarkdownIt("js-default").disable(["link", "autolink", "reference", "image"])


def typeset(text: str) -> str:
    """Formulas are taken out before the Markdown is parsed, or it would read lists in them."""
    formulas: list[re.Match] = []
    tag = f"@@{digest(text)}-"  # which the text itself cannot hold

    def take_out(match: re.Match) -> str:
        if match.lastgroup in (None, "fence", "ticks"):
            return match[0]
        formulas.append(match)
        return f"{tag}{len(formulas) - 1}@@"

    def put_back(match: re.Match) -> str:
        if match["code"]:
            return re.sub(rf"{tag}(\d+)@@", lambda at: escape(formulas[int(at[1])][0]), match[0])
        *earlier, formula = formulas[: int(match["number"]) + 1]
        definitions = [_tex(one) for one in earlier if re.search(DEFINITION, one[0])]
        display = formula.lastgroup in DISPLAYED
        picture = _picture(_tex(formula), display, json.dumps(definitions))
        return f'<span class="math" style="{CENTRED * display}">{picture}</span>'

    html = MARKDOWN.render(CODE_OR_FORMULA.sub(take_out, text))
    return re.sub(rf"(?s)(?P<code><code.*?</code>)|{tag}(?P<number>\d+)@@", put_back, html)


def _tex(formula: re.Match) -> str:
    return formula[formula.lastgroup or 0]


@cache
def _picture(tex: str, display: bool, definitions: str) -> str:
    try:
        svg = _mathjax().get("draw")(tex, display, definitions)
    except JSException:
        return f"<code>{escape(tex)}</code>"
    # MathJax gives the baseline as a style, and a numbered equation's width as a least width.
    sizes = dict(
        re.findall(r"(vertical-align|width|height)(?:: |=.)(-?[\d.]+ex)", svg.split(">")[0])
    )
    style = "; ".join(f"{name}: {size}" for name, size in sizes.items())
    # Inside <img>, an SVG follows no link, runs no script and fetches nothing.
    ruled = svg.replace(">", f">{TABLE_RULES}", 1).encode(errors="replace")
    source = f"data:image/svg+xml;base64,{b64encode(ruled).decode()}"
    return f'<img class="formula" alt="{escape(tex)}" style="{style}" src="{source}">'


@cache
def _mathjax() -> Context:
    engine = Context()
    scripts = [(MATHJAX / f"{name}.js").read_text(encoding="utf-8") for name in COMPONENTS]
    engine.eval(";\n".join(["var global = globalThis", *scripts, DRAW]))
    engine.set_time_limit(SECONDS_FOR_A_FORMULA)
    return engine
