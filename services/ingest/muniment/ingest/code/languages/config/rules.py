"""The names in a configuration file are reached only through wiring."""

from muniment.ingest.code.linking.rules import Rules, file_space
from muniment.shared.links import Place


class ConfigRules(Rules):
    family = "config"
    separator = ""

    def space(self, place: Place, namespace: str) -> str:
        return file_space(place)


RULES = ConfigRules()
