"""Variables and fields that hold whatever is assigned to them anywhere in a file, unless their type is written."""

from muniment.ingest.code.definitions import Definition, Form
from muniment.ingest.code.expressions import NOTHING, Expression, bounded, either


class Variables:
    """They are known by their name and the key of their type, which is empty for those of the file."""

    def __init__(self, definitions: list[Definition]) -> None:
        self._definitions = definitions
        self._known: dict[tuple[str, str], Definition] = {}

    def get(self, owner: str, name: str) -> Definition | None:
        return self._known.get((owner, name))

    def add(self, variable: Definition) -> Definition:
        self._known[variable.owner, variable.name] = variable
        return variable

    def assign(self, owner: str, name: str, value: Expression, *, is_declared: bool = False) -> Definition:
        """A variable that was never added is made here, without a symbol."""
        variable = self.get(owner, name)
        if variable is None:
            variable = self.add(Definition(name, Form.VARIABLE, owner=owner, value=NOTHING))
            self._definitions.append(variable)
        if not variable.is_declaration:
            value = bounded(value)
            variable.value = value if is_declared or variable.value is NOTHING else either((variable.value, value))
            variable.is_declaration = is_declared
        return variable
