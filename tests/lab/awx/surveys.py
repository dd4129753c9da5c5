"""What AWX 24.6.1 was seen to do with the answers of a launch or a schedule."""

from __future__ import annotations

from collections.abc import Mapping, Sequence


class Refused(Exception):
    def __init__(self, status: int, document: dict) -> None:
        super().__init__(f"{status} {document}")
        self.status, self.document = status, document


def accepted(questions: Sequence[dict], given: Mapping[str, object], asks_variables: bool) -> dict:
    """The variables that pass. A default does not stand in for a required answer."""
    if problems := [problem for question in questions if (problem := _problem(question, given))]:
        raise Refused(400, {"variables_needed_to_start": problems})
    asked = {question["variable"] for question in questions}
    return {name: value for name, value in given.items() if name in asked or asks_variables}


def defaults(questions: Sequence[dict]) -> dict:
    """These replace the job template's own variables."""
    return {question["variable"]: question["default"] for question in questions if "default" in question}


def check_questions(questions: Sequence[dict]) -> None:
    names = [question["variable"] for question in questions]
    if not names or len(set(names)) < len(names):
        raise Refused(400, {"error": "A survey needs questions, each with a variable of its own."})
    for question in questions:
        if not (question["question_name"] and isinstance(question["required"], bool)):
            raise Refused(400, {"error": f"The question for {question['variable']} is incomplete."})
        if "default" in question and (problem := _problem(question, defaults([question]))):
            raise Refused(400, {"error": problem})


def _problem(question: dict, given: Mapping[str, object]) -> str:
    name = question["variable"]
    if name not in given:
        return f"'{name}' value missing" if question["required"] else ""
    value = given[name]
    if question["type"] == "multiplechoice":
        return "" if value in question["choices"] else f"'{name}' is not one of the choices"
    if type(value) is not (int if question["type"] == "integer" else str):
        return f"'{name}' has the wrong type"
    size = len(value) if isinstance(value, str) else value
    return "" if question.get("min", size) <= size <= question.get("max", size) else f"'{name}' is out of range"
