"""The built site in a real browser, opened from disk as a reader would. Run `make book` first."""

import io
import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image

from tools.chapters import CHAPTERS, ROOT, execute

SITE = ROOT / "_build" / "html"
NAMES = re.findall(r"book/([\w-]+)", (ROOT / "_toc.yml").read_text("utf-8"))
every_page = pytest.mark.parametrize("name", NAMES)
every_chapter = pytest.mark.parametrize("name", [path.stem for path in CHAPTERS])


def visit(page, name):
    page.goto((SITE / "book" / f"{name}.html").as_uri())
    page.evaluate("window.MathJax?.startup?.promise")


def on_disk(url):
    return Path(unquote(urlsplit(url).path))


@cache
def anchors(path):
    return {tag["id"] for tag in BeautifulSoup(path.read_bytes(), "html.parser").select("[id]")}


def is_broken(url):
    path, fragment = on_disk(url), unquote(urlsplit(url).fragment)
    return not path.is_file() or (fragment and fragment not in anchors(path))


@every_page
def test_page_is_whole_and_self_contained(page, name):
    requests, errors = [], []
    page.route(re.compile("^https?:"), lambda route: route.abort())
    page.on("request", lambda request: requests.append(request.url))
    page.on("requestfailed", lambda request: errors.append(request.url))
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    visit(page, name)

    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []
    assert errors == []
    links = page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")
    assert [url for url in links if url.startswith("file:") and is_broken(url)] == []

    assert page.locator(".math:not(:has(mjx-container)), mjx-merror, [mathcolor=red]").count() == 0
    prose = page.evaluate(
        """() => {
            const article = document.querySelector("article").cloneNode(true);
            article.querySelectorAll("pre, code, script, .math, .cell_output table")
                .forEach(node => node.remove());
            return article.textContent;
        }"""
    )
    assert re.findall(r"\$\S*|\\[a-z(]+|\{[a-z:]+\}`", prose) == []

    images = page.eval_on_selector_all("article img", "all => all.map(i => [i.alt, i.src])")
    assert [alt for alt, _ in images if len(alt.split()) < 10] == []
    own_files = [page.url, *(source for _, source in images if source.startswith("file:"))]
    assert sum(on_disk(url).stat().st_size for url in own_files) < 3e6


@every_chapter
def test_every_step_of_every_slider_changes_its_figure(page, name):
    visit(page, name)
    explorers = page.locator(".explorer").all()
    assert explorers
    for explorer in explorers:
        image = explorer.locator("img")
        for slider in explorer.locator("input").all():
            start, last = int(slider.input_value()), int(slider.get_attribute("max"))
            slider.press("Home")
            frames = [image.get_attribute("src")]
            for _ in range(last):
                slider.press("ArrowRight")
                frames.append(image.get_attribute("src"))
                image.evaluate("image => image.decode()")
            assert len(set(frames)) == last + 1 > 1
            slider.click(position={"x": 2, "y": 10})
            assert image.get_attribute("src") == frames[0]
            slider.fill(str(start))


@every_page
def test_page_fits_a_phone_and_its_menu_opens(page, name):
    page.set_viewport_size({"width": 360, "height": 740})
    visit(page, name)
    page.evaluate(
        """() => {
            document.querySelectorAll("article details").forEach(fold => fold.open = true);
            document.querySelectorAll(".toggle-hidden")
                .forEach(fold => fold.classList.remove("toggle-hidden"));
        }"""
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator(".primary-toggle:visible").click()
    page.get_by_role("link", name="Notation", exact=True).first.click()
    page.wait_for_url("**/notation.html*")


@every_chapter
def test_figures_keep_their_contrast_in_dark_mode(page, name):
    page.emulate_media(color_scheme="dark")
    visit(page, name)
    assert page.locator("html").get_attribute("data-theme") == "dark"
    for image in page.locator("article img:visible").all():
        pixels = np.asarray(Image.open(io.BytesIO(image.screenshot())).convert("L"))
        assert np.percentile(pixels, 90) > 240 and pixels[5:-5, 5:-5].min() < 90


def test_search_finds_davis_kahan(page):
    page.goto(f"{(SITE / 'search.html').as_uri()}?q=Davis–Kahan")
    page.locator("#search-results a[href*='05-sample-complexity']").first.wait_for()


def download(page, name):
    visit(page, name)
    return nbformat.read(
        on_disk(page.locator("a[href$='.ipynb']").first.evaluate("a => a.href")), 4
    )


@every_chapter
def test_the_download_has_the_checked_code_and_readable_prose(page, name):
    def cells(notebook, kind):
        return [cell.source for cell in notebook.cells if cell.cell_type == kind]

    downloaded, source = download(page, name), nbformat.read(ROOT / "book" / f"{name}.ipynb", 4)
    assert cells(downloaded, "code") == cells(source, "code")
    assert re.findall(r"\{[a-z:]+\}`|```\{.*", "\n".join(cells(downloaded, "markdown"))) == []


def test_a_download_runs_live_outside_the_checkout(page):
    notebook = execute(download(page, "01-who-matters"), mode="")
    assert "application/vnd.jupyter.widget-view+json" in nbformat.writes(notebook)
