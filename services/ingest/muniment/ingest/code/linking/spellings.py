"""Find a function or type whose name is written in another case than it was defined in."""

from __future__ import annotations

from typing import TYPE_CHECKING

from muniment.ingest.code.definitions import Form
from muniment.ingest.code.expressions import Name
from muniment.ingest.code.linking.files import SPELLINGS, File
from muniment.ingest.code.linking.values import CALLEE, MAX_NAMESAKES, Found, Module, Role, Values

if TYPE_CHECKING:
    from muniment.ingest.code.linking.evaluator import Evaluator


def is_found(located: Values) -> bool:
    return any(isinstance(value, Found) for value in located)


def member_in_other_case(evaluator: Evaluator, receivers: Values, name: str, role: Role, file: File) -> Values:
    # A namespace holds types and functions, but of an object's members only the methods ignore case.
    in_namespace = any(isinstance(receiver, Module) for receiver in receivers)
    if not in_namespace and role is not CALLEE:
        return ()
    spellings = _spellings(evaluator, name, (Form.FUNCTION, Form.TYPE) if in_namespace else (Form.FUNCTION,))
    return next(filter(is_found, (evaluator.members.of_each(receivers, each, role, file) for each in spellings)), ())


def function_in_other_case(evaluator: Evaluator, name: Name, file: File) -> Values:
    names = (Name(each, name.within) for each in _spellings(evaluator, name.name, (Form.FUNCTION,)))
    return next(filter(is_found, (evaluator.names.find(each, file, CALLEE) for each in names)), ())


def _spellings(evaluator: Evaluator, name: str, forms: tuple[Form, ...]) -> list[str]:
    namesakes = evaluator.facts.get(SPELLINGS, name.lower())[:MAX_NAMESAKES]
    return sorted({each.definition.name for each in namesakes if each.definition.form in forms} - {name})
