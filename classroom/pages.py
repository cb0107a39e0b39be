"""The parts that feedback and marking pages share: only text and pictures, and no script."""

from base64 import b64encode
from html import escape

from nbformat import NotebookNode

from classroom.prose import typeset

LONGEST_OUTPUT = 3000
FIGURE_TYPES = ("image/png", "image/jpeg", "image/svg+xml")
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem }
body { color: #111; background: #fff; overflow-wrap: anywhere }
h1 { font-size: 1.6rem; line-height: 1.25 } h2 { margin-top: 2.2rem }
pre { background: #f4f4f4; padding: .7rem; white-space: pre-wrap; font-size: .85rem }
pre.output { background: none; border-left: 3px solid #ccc }
code { white-space: pre-wrap } img:not(.formula) { max-width: 100% }
p, .math { overflow: auto hidden }
.answer, .comment, .verdict { border-left: 3px solid #0072b2; padding-left: .7rem }
.comment, .verdict { border-color: #e69f00 }
table { border-collapse: collapse } td { padding: .2rem .6rem; border-top: 1px solid #ddd }
td + td { white-space: nowrap; text-align: right }
@media (min-width: 60rem) {
  body:has(aside) { max-width: 85rem }
  .beside { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); gap: 2.5rem }
  aside { position: sticky; top: 0; max-height: 100vh; overflow: auto }
}
section { border-top: 1px solid #ddd } section:target h3 { background: #fff3c4 }
"""


def page(title: str, body: str) -> bytes:
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>\n'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
        f'<meta name="viewport" content="width=device-width"><style>{STYLE}</style>\n{body}'
    ).encode(errors="replace")


def show_work(cell: NotebookNode) -> str:
    if cell.cell_type != "code":
        return f'<div class="answer">{typeset(cell.source)}</div>'
    return f"<pre>{escape(cell.source)}</pre>{show_outputs(cell)}"


def show_outputs(cell: NotebookNode) -> str:
    parts = []
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if kind := next((kind for kind in FIGURE_TYPES if kind in data), None):
            parts.append(_figure(kind, data[kind]))
        elif output.output_type == "error":
            parts.append(show_text(f"{output.ename}: {output.evalue}"))
        else:
            parts.append(show_text(output.get("text") or data.get("text/plain", "")))
    return "".join(parts)


def show_text(text: str) -> str:
    ending = " ..." if len(text) > LONGEST_OUTPUT else ""
    return f'<pre class="output">{escape(text[:LONGEST_OUTPUT])}{ending}</pre>'


def _figure(kind: str, image: str) -> str:
    if kind == "image/svg+xml":  # inside <img>, an SVG runs no script and fetches nothing
        image = b64encode(image.encode(errors="replace")).decode()
    return f'<img alt="The figure" src="data:{kind};base64,{escape(image)}">'
