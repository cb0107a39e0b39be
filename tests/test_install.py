"""The package as a reader gets it: installed into a clean environment, away from the checkout."""

import re
import shutil
import subprocess
import sys
import venv

import pytest

from tools.chapters import ROOT

EXAMPLE, PRINTED = re.search(
    r"```python\n(.*?)```\s*```text\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S
).groups()


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    shutil.copytree(ROOT / "blindcent_lite", folder / "blindcent_lite")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def from_wheel(source):
    run(sys.executable, "-m", "build", cwd=source)
    return next(source.glob("dist/*.whl"))


def from_git(source):
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Source"]):
        run("git", *author, *command, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("route", [from_wheel, from_git])
def test_a_clean_install_runs_the_readme_and_loads_the_data(route, source, tmp_path, monkeypatch):
    venv.create(tmp_path / "env", with_pip=True)
    python = tmp_path / "env" / "bin" / "python"
    pins = ["--constraint", ROOT / "requirements.txt"]
    run(python, "-m", "pip", "install", "--no-compile", *pins, route(source), cwd=tmp_path)
    monkeypatch.setenv("BLINDCENT_DATA", str(tmp_path / "empty-cache"))

    assert run(python, "-c", EXAMPLE, cwd=tmp_path) == PRINTED
    rest = (
        "from blindcent_lite import datasets, explore, plots; plots.use_style();"
        "assert 'currentScript' in explore(lambda x: plots.plt.figure(), x=[1]).html();"
        "print(datasets.stock_returns().shape[1], len(datasets.market_drivers()),"
        "len(datasets.brains()), len(datasets.state_incomes().graph))"
    )
    assert run(python, "-c", rest, cwd=tmp_path).split() == ["20", "1250", "7", "48"]
    installed = run(python, "-m", "pip", "freeze", cwd=tmp_path).lower()
    assert not re.search(
        "^(jupyter.book|sphinx|nbval|nbgrader|playwright|myst|jupyterlab=)", installed, re.M
    )
    shutil.rmtree(tmp_path / "env")
