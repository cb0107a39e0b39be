"""Read each question's title, wording, rubric and model answer from an assignment's source."""

import re
from dataclasses import dataclass

from nbgrader.utils import is_grade, is_locked, is_solution

from classroom.course import Course, cell_name, read_notebook


@dataclass
class Question:
    """A cell that carries points."""

    name: str
    section: str
    title: str
    text: str
    rubric: str
    points: float
    by_hand: bool
    model: str
    hint: str


def load_questions(course: Course, assignment: str) -> dict[str, Question]:
    questions = {}
    section = part = text = ""
    for cell in read_notebook(course.notebook("source", assignment)).cells:
        if cell.cell_type == "markdown" and is_locked(cell):
            text = cell.source
            for level, heading in re.findall(r"^(###?) (.+?)(?: \(.* points?\))?$", text, re.M):
                section, part = (heading, "") if level == "##" else (section, heading)
        elif is_grade(cell):
            by_hand = is_solution(cell)
            checks = _first(r"\A# (Checks .*?)\.?$", cell.source)
            questions[cell_name(cell)] = Question(
                name=cell_name(cell),
                section=section,
                title=" · ".join(filter(None, [section, checks or part])) or cell_name(cell),
                text=text,
                rubric=_first(r"\*Rubric: (.*)\*", text) if by_hand else "",
                points=float(cell.metadata.nbgrader.points),
                by_hand=by_hand,
                model=without_markers(cell.source) if by_hand else "",
                hint=_first(r"^# Hint: (.*(?:\n# .*)*)", cell.source).replace("\n# ", " "),
            )
    titles = [question.title for question in questions.values()]
    for place, question in enumerate(questions.values(), start=1):
        if titles.count(question.title) > 1:
            question.title += f" {titles[:place].count(question.title)}"
    return questions


def without_markers(source: str) -> str:
    return re.sub(r"^ *#+ (BEGIN|END) SOLUTION *\n?", "", source, flags=re.M).rstrip()


def _first(pattern: str, text: str) -> str:
    match = re.search(pattern, text, re.M)
    return match[1] if match else ""
