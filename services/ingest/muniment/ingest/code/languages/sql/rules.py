"""The SQL files of a root describe one database. A namespace is a schema."""

from collections.abc import Sequence

from muniment.ingest.code.linking.rules import Project, Rules
from muniment.shared.links import Place

ANY_SCHEMA = "*"
"""What has a schema is listed here too, for a name that leaves the schema to the search path."""


class SqlRules(Rules):
    family = "sql"
    separator = ""
    is_dynamic = True
    checks_arguments = True

    def space(self, place: Place, namespace: str) -> str:
        return f"{place.source}<{namespace}>"

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        return (self.space(place, path),)

    def default_spaces(self, place: Place, namespace: str, project: Project) -> Sequence[str]:
        return (self.space(place, ANY_SCHEMA),)


RULES = SqlRules()
