"""The far end of an edge."""

from collections.abc import Iterator

from muniment.ingest.code.linking.files import Entity, File
from muniment.ingest.code.linking.namesakes import nearest
from muniment.ingest.code.linking.values import Found, Values, is_crowd
from muniment.shared.links import Place, Predicate

Target = tuple[Predicate, Place, str]


def target(predicate: Predicate, entity: Entity) -> Target:
    return predicate, entity.file.place, entity.definition.key


def in_vault(entity: Entity) -> bool:
    return entity.definition.is_symbol and not entity.file.is_prelude


def symbols_among(located: Values, file: File) -> Iterator[Entity]:
    """For each thing that a name may mean, the symbol that stands for it."""
    for value in located:
        if isinstance(value, Found):
            entities = value.entities
            if is_crowd(entities):
                entities = nearest(entities, file)
            if len(entities) > 1:
                entities = tuple(filter(in_vault, entities)) or entities
                entities = entities if value.receiver else nearest(entities, file)
            if in_vault(entities[0]):
                yield entities[0]
