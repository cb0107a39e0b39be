"""The same explorer that the site shows, under a real kernel in JupyterLab."""

import os
import secrets
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from blindcent_lite.notebook import MODE_VARIABLE
from tools.chapters import ROOT


@pytest.fixture
def lab_url(tmp_path):
    shutil.copy(ROOT / "book" / "index.ipynb", tmp_path)
    token = secrets.token_hex()
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"]
    environment = os.environ | {name: str(tmp_path / name) for name in folders}
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--expose-app-in-browser",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options],
        cwd=tmp_path,
        env=environment | {MODE_VARIABLE: "", "JUPYTER_TOKEN": token},
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        address = next(line.split()[-1] for line in server.stderr if "http://127.0.0.1" in line)
        yield f"{address.split('?')[0]}/tree/index.ipynb?token={token}"
        server.terminate()
        server.communicate()


def test_a_live_slider_redraws_its_figure(lab_url, page):
    page.goto(lab_url)
    # The toolbar says "idle" before there is a kernel, and cells run then are dropped.
    page.wait_for_function(
        """() => {
            const session = window.jupyterapp?.shell.currentWidget?.sessionContext;
            const kernel = session?.session?.kernel;
            return session?.isReady && kernel?.connectionStatus === "connected"
                && kernel.status === "idle";
        }"""
    )
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.session.kernel.info")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    image, readout = page.locator(".jp-OutputArea img"), page.locator(".widget-readout")
    expect(readout).to_have_text("300", timeout=120_000)

    def picture():
        return image.evaluate("async i => (await (await fetch(i.src)).bytes()).join()")

    source, before = image.get_attribute("src"), picture()
    page.locator(".noUi-handle").press("ArrowLeft")
    expect(readout).to_have_text("100")
    expect(image).not_to_have_attribute("src", source, timeout=120_000)
    assert picture() != before
