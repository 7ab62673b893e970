"""The variables of a template, as paths from the values that it was given."""

from muniment.ingest.code.reading.listing import Listing

MAX_STEPS = 12


class Variables:
    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self._bound: dict[str, list[str]] = {}
        self._noted: set[tuple[str, int]] = set()

    def path_of(self, names: list[str]) -> list[str]:
        return [*self._bound.get(names[0], names[:1]), *names[1:]][:MAX_STEPS]

    def is_bound(self, name: str) -> bool:
        return name in self._bound

    def bind(self, name: str, names: list[str]) -> None:
        """Until it is bound again. A template seldom uses one name for a loop's item and for a value of its own."""
        self._bound[name] = self.path_of(names)

    def read(self, names: list[str], position: int) -> None:
        """Note that the members along this path are read."""
        if len(names) > 1:
            value, *members = self.path_of(names)
            line = self._listing.line_at(position)
            if (noted := (".".join((value, *members)), line)) not in self._noted:
                self._noted.add(noted)
                self._listing.note("reads", value, ".".join(members), line=line)
