"""A template defines no names. All its edges come from wiring."""

from muniment.ingest.code.linking.rules import Rules, file_space
from muniment.shared.links import Place


class TemplateRules(Rules):
    family = "template"
    separator = ""

    def space(self, place: Place, namespace: str) -> str:
        return file_space(place)


RULES = TemplateRules()
