import base64
import json

import numpy as np
import pytest
from nbgrader.utils import is_solution

import blindcent_lite as bc
from blindcent_lite.metrics import rank_correlation
from classroom.course import ASSIGNMENTS, SOURCES, Course, read_notebook
from classroom.handouts import make_handouts, site_handouts
from classroom.mystery import class_mystery, draw_mystery

CAPSTONE = "5-mystery-network.ipynb"


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_a_handout_holds_no_solution_or_hidden_test(school, name):
    source = read_notebook(SOURCES / f"{name}.ipynb")
    handout = read_notebook(school.course.handouts / f"{name}.ipynb")
    for model, cell in zip(source.cells, handout.cells, strict=True):
        assert not model.get("outputs")
        assert model.id == model.metadata.nbgrader.grade_id
        if is_solution(model) and model.cell_type == "markdown":
            assert cell.source == "YOUR ANSWER HERE"
        elif is_solution(model):
            assert cell.source.strip().endswith("raise NotImplementedError()")
        elif model.metadata.nbgrader.grade:
            assert cell.source.strip().endswith('print("Visible checks passed.")')
        assert "BEGIN" not in cell.source or cell.id == "5-data"


def test_the_answer_is_not_in_the_handout(school):
    answer = class_mystery(school.course.mystery, None)["MYSTERY_ANSWER"].split()
    handout = (school.course.handouts / CAPSTONE).read_text(encoding="utf-8")
    assert len(answer) == 50
    assert not any(value in handout for value in answer)


def test_the_same_small_seed_gives_another_class_another_answer(tmp_path):
    assert class_mystery(tmp_path / "a.json", "1") != class_mystery(tmp_path / "b.json", "1")


def test_making_handouts_again_never_changes_the_answer(school):
    before = (school.course.handouts / CAPSTONE).read_bytes()
    make_handouts(school.course)
    with pytest.raises(ValueError, match="would change its answer"):
        make_handouts(school.course, seed="2")
    assert (school.course.handouts / CAPSTONE).read_bytes() == before


def test_a_lost_secret_is_not_silently_replaced(tmp_path):
    (tmp_path / "nbgrader").mkdir()
    with pytest.raises(ValueError, match="mystery.json is missing"):
        make_handouts(Course(tmp_path))


def test_the_site_gets_five_practice_handouts_and_nothing_else(school, tmp_path):
    site_handouts(tmp_path / "first")
    site_handouts(tmp_path / "second")
    assert sorted(path.stem for path in (tmp_path / "first").iterdir()) == list(ASSIGNMENTS)
    first, second = (read_notebook(tmp_path / name / CAPSTONE) for name in ("first", "second"))
    assert first == second != school.handout(5)
    assert "_hidden()" not in json.dumps(first)
    page = (SOURCES.parent / "assignments.md").read_text(encoding="utf-8")
    assert all(f"</_build/handouts/{name}.ipynb>" in page for name in ASSIGNMENTS)


@pytest.mark.parametrize("key", range(12))
def test_any_mystery_yields_to_the_model_answer_and_to_no_shortcut(key):
    mystery = draw_mystery(str(key))
    truth = np.array(mystery["MYSTERY_ANSWER"].split(), dtype=float)
    table = np.frombuffer(base64.b64decode(mystery["MYSTERY_LOG"]), np.int8).reshape(-1, 51)
    log, pump = table[:, :50].astype(float), table[:, 50].astype(float)
    cells = {cell.id: cell for cell in read_notebook(SOURCES / CAPSTONE).cells}
    fair, good = (
        cells[f"5-ranking-{grade}-test"].metadata.least_rank_correlation
        for grade in ("fair", "good")
    )
    assert f"at least {fair} with" in cells["5-ranking-text"].source
    assert f"at least {good}." in cells["5-ranking-text"].source

    work = {"np": np, "bc": bc, "log": log, "pump": pump}
    for name in ("5-delays", "5-clean", "5-figure", "5-ranking"):
        exec(cells[name].source.split("figure, panel")[0], work)
    assert rank_correlation(work["centrality"].to_numpy(), truth) > good + 0.02

    mended = work["trusted"]
    shortcuts = [np.corrcoef(mended.T).sum(axis=0), mended.var(axis=0)]
    for estimate in (bc.pca_centrality, bc.cone_centrality):
        shortcuts += [
            estimate(signals).centrality for signals in (mended, mended / mended.std(axis=0))
        ]
    for shortcut in shortcuts:
        assert rank_correlation(np.asarray(shortcut), truth) < fair - 0.2
