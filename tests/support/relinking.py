"""A project that is edited, and linked as the indexer does: only the files whose lookups changed."""

from muniment.ingest.code.linker import CodeLinker
from muniment.shared.links import Place
from tests.support.calls import link_whole, read, stored, summary


class Project:
    def __init__(self, files=()):
        self.linker, self.texts, self.readings, self.links = CodeLinker(), {}, {}, {}
        for path in files:
            self.save(path, files[path])

    def save(self, path, text):
        """None removes the file. Return the paths that were linked."""
        place, old = Place("main", path), self.readings.pop(path, (None,))[0]
        self.texts.pop(path, None)
        self.links.pop(path, None)
        if text is not None:
            self.texts[path], self.readings[path] = text, read(path, text)
        new = self.readings.get(path, (None,))[0]
        self.linker.put(place, new)
        changed = self.linker.changed_lookups(place, old, new)
        changed |= self.linker.further_changes({place: old}, changed, self.askers)
        stale = [each for each in self.readings if each not in self.links or self.links[each].lookups & changed]
        self.links |= {each: self.linker.link(Place("main", each), self.readings[each][1]) for each in stale}
        return stale

    def restart_as_large(self):
        self.linker = CodeLinker(stored=stored({Place("main", at): each[0] for at, each in self.readings.items()}))

    def askers(self, lookups):
        return [Place("main", path) for path, links in self.links.items() if links.lookups & lookups]

    def is_like_a_clean_build(self):
        return summary(self.links) == summary(link_whole(self.readings))
