"""The likely targets of a method call whose receiver has no known type."""

from muniment.ingest.code.definitions import Form
from muniment.ingest.code.linking.facts import Facts
from muniment.ingest.code.linking.files import SYMBOLS, Entity, File
from muniment.ingest.code.linking.names import closeness

MAX_GUESSES = 3
MAX_CANDIDATES = 12


class Guesses:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts

    def likely(self, name: str, hint: str, file: File) -> list[Entity]:
        """A few methods of this name, best first. `hint` is what the code calls the receiver."""
        methods: tuple[Entity, ...] = self._facts.memo.get((self._methods, name, file.place.source), ())
        # A stand-in in some other test is never what a call means.
        candidates = [entity for entity in methods if not entity.file.is_test or entity.file is file]
        hint = hint.strip("_").replace("_", "").lower()
        named = [entity for entity in candidates if len(hint) > 2 and _owner_name(entity).endswith(hint)]
        if not named and (len(candidates) > MAX_CANDIDATES or self._facts.builtin(file.rules, SYMBOLS, name)):
            return []
        ranked = sorted(
            named or candidates,
            key=lambda entity: (not entity.file.is_test, closeness(file, entity.file)),
            reverse=True,
        )
        return ranked[:MAX_GUESSES]

    def _methods(self, name: str, source: str) -> tuple[Entity, ...]:
        return tuple(
            entity
            for entity in self._facts.get(SYMBOLS, name)
            if entity.definition.form is Form.FUNCTION
            and (entity.definition.owner or entity.definition.extends)
            and entity.file.place.source == source
        )


def _owner_name(method: Entity) -> str:
    return method.definition.key.partition(":")[2].rpartition(".")[0].lower()
