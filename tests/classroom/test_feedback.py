"""What a feedback page makes of a student's work. Nothing here starts a kernel."""

import unicodedata
from base64 import b64decode, b64encode
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from classroom.pages import show_work


def show(cell):
    return BeautifulSoup(show_work(cell), "html.parser")


def symbols(picture):
    """The characters that a formula's picture draws."""
    svg = ElementTree.fromstring(b64decode(picture["src"].split(",")[1]))
    codes = [part.get("data-c") for part in svg.iter() if part.get("data-c")]
    return unicodedata.normalize("NFKC", "".join(chr(int(code, 16)) for code in codes))


@pytest.mark.parametrize(
    ("text", "drawn"),
    [
        (r"- **So** $a*b*\lambda_1$", "a∗b∗λ1"),
        (r"$1, \dots, n \iff x$", "1,...,n⟺x"),
        (r"$$\frac{1}{2} \tag{3}$$", "12(3)"),
        ("\\begin{align}a &= 1 \\\\ b &= 2\\end{align}", "a=1b=2"),
        ("So\n$$\\begin{aligned}a &= 1\\end{aligned}$$", "a=1"),
        (r"$\lVert \boldsymbol{x} \rVert \text{<b>}$", "‖x‖<b>"),
    ],
)
def test_formulas_are_typeset(text, drawn):
    assert symbols(show(new_markdown_cell(text)).img) == drawn


@pytest.mark.parametrize("before", ["So", "- So", "So\n", "# So"])
@pytest.mark.parametrize(
    ("opening", "closing"), [("\n$$\n", "\n$$\n"), (" $$", "$$ "), (r" \\[", r"\\] ")]
)
@pytest.mark.parametrize(
    ("tex", "drawn"),
    [
        ("\\begin{align}\na &= 1 \\\\\nb &= 2\n\\end{align}", "a=1b=2"),
        ("\\begin{pmatrix}\n1 \\\\\n2\n\\end{pmatrix}", "(12)"),
        ("a\n=\nb", "a=b"),
        ("a\n- b\n+ c\n> d", "a−b+c>d"),
        (r"a \text{ if $b_{1}$}", "a if b1"),
    ],
)
def test_a_displayed_formula_is_never_read_as_markdown(before, opening, closing, tex, drawn):
    page = show(new_markdown_cell(f"{before}{opening}{tex}{closing}and *more*."))
    assert [symbols(picture) for picture in page.select("[style*=block] img")] == [drawn]
    assert page.text.split() == ["So", "and", "more."]


@pytest.mark.parametrize(
    ("text", "words", "drawn"),
    [
        ("`$a` and `$b`, $c$", "$a and $b,", ["c"]),
        ("```\n$a$\n\n$b\n```\n$c$", "$a$ $b", ["c"]),
        ("So\n\n    $a < b$", "So $a < b$", []),
        (r"\$1 and \$2, $\$$", "$1 and $2,", ["$"]),
        ("$1\n\nand $a$", "$1 and", ["a"]),
        ("$$ unclosed\n\n$$a$$", "$$ unclosed", ["a"]),
        ("| a |\n|---|\n| $|x|$ |", "a", ["|x|"]),
        (r"$ a $$b$ \\(c\\) @@0@@", "@@0@@", ["a", "b", "c"]),
        (r"$\newcommand{\one}{1}$ and $\one$", "and", ["", "1"]),
        (r"$\bra{a}$", "", ["⟨a|"]),
    ],
)
def test_formulas_begin_and_end_where_jupyterlab_has_them(text, words, drawn):
    page = show(new_markdown_cell(text))
    assert [symbols(picture) for picture in page.select("img")] == drawn
    assert page.text.split() == words.split()


@pytest.mark.parametrize("text", [r"$\mine{<b>}$", "$a & b$", r"$\def\a{\a\a}\a$"])
def test_a_formula_that_cannot_be_typeset_is_shown_as_typed(text):
    assert show(new_markdown_cell(text)).code.text == text.strip("$")


def test_one_students_macro_does_not_change_anothers_formula():
    assert symbols(show(new_markdown_cell(r"$\def\zeta{0}\zeta$")).img) == "0"
    assert symbols(show(new_markdown_cell(r"$\zeta$")).img) == "ζ"


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "a <img src=x.png> b",
        "[a](b.html) ![a](b.png) <https://example.invalid>",
        "[a]: b.html",
    ],
)
def test_html_links_and_images_stay_text(text):
    answer = show(new_markdown_cell(text)).select_one(".answer")
    assert [(tag.name, tag.text) for tag in answer.find_all()] == [("p", text)]


def test_a_formula_cannot_carry_html_or_a_link():
    formulas = [r'\text{"><script>}', r"\href{b.html}{a}", r'\mmlToken{mi}[href="b.html"]{a}']
    page = show(new_markdown_cell(" ".join(f"${tex}$" for tex in formulas) + "\n\n$$x$$ (label)"))
    assert page.img["alt"] == formulas[0]
    assert not page.select("script, [href]")


@pytest.mark.parametrize("kind", ["image/png", "image/jpeg", "image/svg+xml"])
def test_a_figure_is_shown_in_any_of_jupyters_formats(kind):
    encoded = b64encode(b"<svg/>").decode()
    data = {kind: "<svg/>" if "svg" in kind else encoded, "text/plain": "<Figure>"}
    page = show(new_code_cell(outputs=[new_output("display_data", data)]))
    assert page.img["src"] == f"data:{kind};base64,{encoded}"
