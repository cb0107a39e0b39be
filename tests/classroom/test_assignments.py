"""The five assignments, graded by the real pipeline."""

import pytest

from classroom import grade
from classroom.course import ASSIGNMENTS

NUMBERS = range(1, 6)

# Three plausible mistakes for each assignment: cell -> (right, wrong). Each fails its own test.
MISTAKES = {
    1: {
        "1-tie": ("eigenvectors[node, -1]", "eigenvectors[-1, node]"),  # rows for columns
        "1-power": ("(signals @ vectors).var(", "((signals @ vectors) ** 2).mean("),  # not centred
        "1-fit": ("np.linalg.matrix_power(adjacency, k)", "adjacency**k"),
    },
    2: {
        "2-select": ("np.argmax(wiring_scores(vectors, signs))", "-1"),  # always the top one
        "2-rivals": (" | (seen < 0).all(axis=0)", ""),  # one sign only
        "2-arc": ("gaps.max() - 180, 0", "gaps.max() - 180, -180"),  # no empty case
    },
    3: {
        "3-order": (" - 2 * sigma[a, b]", ""),  # errors taken as independent
        "3-rate": ("eigenvectors[:, position]", "eigenvectors[:, -1]"),
        "3-pilot": ("estimates @ estimates[0]", "estimates[:, 0]"),  # sign from one noisy entry
    },
    4: {
        "4-shift": (" - others.var() / (gains[0] - others.mean())", ""),
        "4-responses": ("usable.sum() >= 3", "usable.sum() >= 2"),
        "4-split": ("sparse_weight / 2", "sparse_weight"),
    },
    5: {
        "5-delays": ("np.abs(echoes)", "echoes"),
        "5-clean": ("np.ones(length), ", ""),  # no intercept
        "5-ranking": "centrality = bc.estimate_centrality(log).centrality",  # one call
    },
}

# Answers written to pass the visible checks and nothing else.
HARD_CODED = {
    1: {"1-tie": "def best_new_tie(adjacency, node): return 33"},
    2: {"2-score": "def wiring_scores(vectors, signs): return np.array([1, 8**0.5 / 3])"},
    3: {"3-order": "def samples_to_order(*arguments): return 10_850"},
    4: {"4-shift": "def quietest_shift(gains): return 2 if gains[0] == 5 else 1.5"},
    5: {"5-ranking": "centrality = np.arange(50)"},
}

# Other methods and signs, which must earn full points.
OTHER_WAYS = {
    2: {
        "2-arc": """
def arc_in_cone(p, q):
    theta = np.radians(np.arange(0, 360, 0.02))
    return 0.02 * (np.outer(p, np.cos(theta)) + np.outer(q, np.sin(theta)) >= 0).all(0).sum()
"""
    },
    4: {
        "4-shift": """
from scipy.optimize import minimize_scalar
def quietest_shift(h):
    energy = lambda rho: ((h[1:] - rho) ** 2).sum() / (h[0] - rho) ** 2
    return minimize_scalar(energy, bounds=(-100, h[1:].max() + 0.1)).x
""",
        "4-split": """
import cvxpy as cp
def split_with_holes(matrix, a, b):
    L, S = cp.Variable(matrix.shape), cp.Variable(matrix.shape)
    misfit = cp.sum_squares(cp.multiply(np.isfinite(matrix), np.nan_to_num(matrix) - L - S))
    cp.Problem(cp.Minimize(misfit + a * cp.normNuc(L) + b * cp.sum(cp.abs(S)))).solve()
    return L.value, S.value
""",
        "4-rank": ("return vector *", "return -vector *"),
    },
}


@pytest.fixture(scope="module")
def results(school):
    for number, name in zip(NUMBERS, ASSIGNMENTS, strict=True):
        school.hand_in(f"model/{name}.ipynb", school.solved(number))
        school.hand_in(f"blank/{name}.ipynb", school.handout(number))
        for student, work in dict(careless=MISTAKES, sly=HARD_CODED, other=OTHER_WAYS).items():
            if number in work:
                quick = {f"{number}-figure": ""} | ({"5-evidence": ""} if number == 5 else {})
                school.hand_in(
                    f"{student}/{name}.ipynb", school.solved(number, work[number] | quick)
                )
    graded = grade(school.course, school.submissions, time_limit=300)
    return {(result.student, int(result.assignment[0])): result for result in graded}


def failed(result):
    assert result.questions, result.notes
    return {q.name for q in result.questions if not q.by_hand and q.score < q.out_of}


@pytest.mark.parametrize("number", NUMBERS)
def test_the_model_answers_earn_every_automatic_point(results, number):
    result = results["model", number]
    assert result.points(by_hand=False) == (18 if number == 5 else 12)
    assert result.out_of == (30 if number == 5 else 20)
    assert (result.status, result.total, result.notes) == ("pending", None, [])
    outputs = [output for cell in result.notebook.cells for output in cell.get("outputs", [])]
    assert not [output for output in outputs if output.output_type == "error"]
    assert any("image/png" in output.get("data", {}) for output in outputs)


@pytest.mark.parametrize("number", NUMBERS)
def test_a_blank_handout_earns_nothing(results, number):
    assert (results["blank", number].status, results["blank", number].total) == ("complete", 0)


@pytest.mark.parametrize("number", NUMBERS)
def test_each_mistake_loses_its_points(results, number):
    lost = failed(results["careless", number])
    for cell in MISTAKES[number]:
        assert any(test.startswith(cell) for test in lost), cell


@pytest.mark.parametrize("number", NUMBERS)
def test_a_hard_coded_answer_passes_the_visible_check_only(results, number):
    (cell,) = HARD_CODED[number]
    result = results["sly", number]
    test = next(c for c in result.notebook.cells if c.id.startswith(cell) and "test" in c.id)
    assert "Visible checks passed" in test.outputs[0].text
    assert test.id in failed(result)


@pytest.mark.parametrize("number", OTHER_WAYS)
def test_other_valid_methods_lose_nothing(results, number):
    assert failed(results["other", number]) == set()


def test_feedback_keeps_the_hidden_tests_hidden_unless_asked(school, results):
    def page(student, number):
        (path,) = school.course.feedback.glob(f"{student}-*/{number}-*.html")
        return path.read_text(encoding="utf-8")

    assert "a hidden test failed" in page("sly", 5)
    assert "Did you subtract the mean?" in page("careless", 1)
    assert "pending" in page("model", 1)
    for number in NUMBERS:
        assert "_hidden" not in page("sly", number)
    assert "The rank correlation is" not in page("sly", 5)
    grade(school.course, school.submissions, time_limit=300, reveal=True)
    assert "_hidden" in page("sly", 5)
    assert "The rank correlation is" in page("sly", 5)
