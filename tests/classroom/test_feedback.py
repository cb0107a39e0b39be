"""What a feedback page makes of a student's work. Nothing here starts a kernel."""

from base64 import b64encode

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from classroom import Course
from classroom.feedback import write_feedback
from classroom.results import Result


@pytest.fixture
def show(tmp_path):
    def page(cell):
        course = Course(tmp_path)
        result = Result("ada", "1", "pending", notebook=new_notebook(cells=[cell]))
        write_feedback(course, [result], reveal=False)
        (path,) = course.feedback.glob("*/*.html")
        return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")

    return page


def test_markdown_and_formulas_are_typeset(show):
    page = show(new_markdown_cell("- **So** $a*b*\\lambda_1$\n\n$$\\frac{1}{2}$$"))
    assert page.select_one("li strong").text == "So"
    assert "".join(page.select_one("li math").text.split()) == "a*b*λ1"
    assert page.select_one("math[display=block] mfrac").text.split() == ["1", "2"]


@pytest.mark.parametrize("text", [r"$\mine{<b>}$", "$a & b$", r"\begin{align}a\\b\end{align}"])
def test_a_formula_that_cannot_be_typeset_is_shown_as_typed(show, text):
    assert show(new_markdown_cell(text)).code.text == text.strip("$")


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "a <img src=x.png> b",
        "[a](b.html) ![a](b.png) <https://example.invalid>",
        "[a]: b.html",
    ],
)
def test_html_links_and_images_stay_text(show, text):
    answer = show(new_markdown_cell(text)).select_one(".answer")
    assert [(tag.name, tag.text) for tag in answer.find_all()] == [("p", text)]


def test_a_formula_cannot_carry_html_or_a_link(show):
    page = show(new_markdown_cell("$\\text{<script>}$ $\\href{b.html}{a}$\n\n$$x$$ (label)"))
    assert page.mtext.text == "<script>"
    assert not page.select("script, [href]")


@pytest.mark.parametrize("kind", ["image/png", "image/jpeg", "image/svg+xml"])
def test_a_figure_is_shown_in_any_of_jupyters_formats(show, kind):
    encoded = b64encode(b"<svg/>").decode()
    data = {kind: "<svg/>" if "svg" in kind else encoded, "text/plain": "<Figure>"}
    page = show(new_code_cell(outputs=[new_output("display_data", data)]))
    assert page.img["src"] == f"data:{kind};base64,{encoded}"
