"""Choose among the definitions that share a name: by how the name is used, and by where they lie."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from muniment.ingest.code.definitions import Form
from muniment.ingest.code.linking.files import Entity, File
from muniment.ingest.code.linking.values import CALLEE, Role, is_crowd
from muniment.shared.links import Place

MAX_NEIGHBOURS = 16

_PREFERRED = {
    Role.VALUE: (Form.VARIABLE, Form.FUNCTION, Form.TYPE, Form.TYPE_ALIAS),
    Role.CALLEE: (Form.FUNCTION, Form.VARIABLE, Form.TYPE, Form.TYPE_ALIAS),
    Role.TYPE: (Form.TYPE, Form.TYPE_ALIAS, Form.VARIABLE, Form.FUNCTION),
}
_NEVER = {Role.VALUE: (Form.FUNCTION,), Role.CALLEE: (Form.VARIABLE,), Role.TYPE: (Form.FUNCTION, Form.VARIABLE)}


def suited(entities: Sequence[Entity], role: Role) -> tuple[Entity, ...]:
    """Of the definitions that share a name, those that this use means. They are all of one form."""
    if not entities:
        return ()
    rules = entities[0].file.rules
    is_separate = rules.separates_methods or (rules.separates_types and role is Role.TYPE)
    if is_separate or (not rules.functions_are_values and role is not CALLEE):
        entities = [entity for entity in entities if entity.definition.form not in _NEVER[role]]
    if len(entities) == 1 and role is CALLEE and rules.is_dynamic and _is_only_a_type(entities[0]):
        # An interface does not hide a global class of its name.
        return ()
    if len(entities) < 2:
        return tuple(entities)
    # Where a name can be bound again, a variable of the same name is mostly a wrapper or a fallback.
    is_rebound = rules.is_dynamic and role is not Role.TYPE and not any(map(_is_only_a_type, entities))
    preferred = (Form.TYPE, Form.FUNCTION, Form.VARIABLE) if is_rebound else ()
    for form in (*preferred, *_PREFERRED[role], Form.ALIAS):
        if chosen := tuple(entity for entity in entities if entity.definition.form is form):
            return chosen
    return ()


def _is_only_a_type(entity: Entity) -> bool:
    return entity.definition.form is Form.TYPE and entity.definition.is_declaration


def _closeness(file: File, other: File) -> tuple[bool, bool, int]:
    """Higher for a file that is likelier to be built together with this one."""
    shared = 0
    for one, another in zip(file.place.path.split("/"), other.place.path.split("/"), strict=False):
        if one != another:
            break
        shared += 1
    return other is file, other.place.source == file.place.source and (file.is_test or not other.is_test), shared


def _standing(entity: Entity, file: File) -> tuple[bool, bool]:
    definition = entity.definition
    # What the default build leaves out does not compete with what it links, however close that is.
    is_left_out = definition.is_variant and not (definition.needs_include or file.is_variant)
    return not definition.is_declaration, not is_left_out


def _place(entity: Entity) -> Place:
    return entity.file.place


def lying_in(file: File, entities: Sequence[Entity]) -> Sequence[Entity]:
    return entities[bisect_left(entities, file.place, key=_place) : bisect_right(entities, file.place, key=_place)]


def neighbours(entities: Sequence[Entity], file: File, count: int = MAX_NEIGHBOURS) -> Sequence[Entity]:
    """Those around the file. Namesakes are in the order of their places, so the closest are among these."""
    end = bisect_right(entities, file.place, key=_place)
    return entities[max(0, end - count) : end + count]


def nearest(entities: Sequence[Entity], file: File) -> tuple[Entity, ...]:
    """Those that are closest to the file, bodies before declarations."""
    if len(entities) < 2:
        return tuple(entities)
    if is_crowd(entities) and not all(each.definition.is_declaration for each in neighbours(entities, file)):
        entities = neighbours(entities, file)
    ranks = [
        (_standing(entity, file), _closeness(file, entity.file), entity.is_variant == file.is_variant)
        for entity in entities
    ]
    best = max(ranks)
    return tuple(entity for entity, rank in zip(entities, ranks, strict=True) if rank == best)
