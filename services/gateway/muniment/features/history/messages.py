"""Search the messages of the commits that were read. Their keyword index lives only in memory."""

from itertools import count

from muniment.engine.context import Context
from muniment.engine.snapshot import Changes, Snapshot
from muniment.engine.views import incremental_view, kept, shared
from muniment.features.history.moments import PastCommit
from muniment.features.history.past import place_filter
from muniment.features.history.timeline import Timeline
from muniment.features.library.documents import Corpus, Document, commit_document
from muniment.features.library.library import Library
from muniment.features.library.views import View


def message_library(snapshot: Snapshot, timeline: Timeline) -> Library:
    return _index(snapshot, timeline).library


@kept
@shared
@incremental_view
def _index(_: Snapshot, _changes: Changes, previous: "_MessageIndex | None", timeline: Timeline) -> "_MessageIndex":
    index = previous or _MessageIndex()
    index.update({(id, each.moment.anchor): each for id, each in timeline.commits.items() if each.message})
    return index


class _MessageIndex:
    def __init__(self) -> None:
        self.library = Library()
        self._ids: dict[tuple[str, bytes | None], int] = {}
        """By commit and receipt, since a commit that is read again may have lost its message."""
        self._next_id = count(1)

    def update(self, commits: dict[tuple[str, bytes | None], PastCommit]) -> None:
        if commits.keys() == self._ids.keys():
            return
        ids = {key: self._ids.get(key) or next(self._next_id) for key in commits}
        added = (
            commit_document(
                ids[id, anchor], id, commit.message, anchor.hex() if anchor else None, commit.moment.timestamp
            )
            for (id, anchor), commit in commits.items()
            if (id, anchor) not in self._ids
        )
        self.library.update(added, [id for key, id in self._ids.items() if key not in ids])
        self._ids = ids


class Messages:
    """The messages that one caller may search."""

    def __init__(self, context: Context, timeline: Timeline) -> None:
        self.timeline = timeline
        self._caller = context.caller
        self._is_visible = place_filter(context)
        admits = self._admits if context.caller.excluded_folders else None
        self.view: View = message_library(context.snapshot, timeline).contents(sees=admits).view([Corpus.COMMITS])

    def commit_of(self, document: Document) -> PastCommit | None:
        return self.timeline.commits.get(document.place.path.removeprefix("commit:"))

    def may_quote(self, commit: PastCommit) -> bool:
        """A message speaks of all that its commit changed, so one hidden or ignored file among that hides it."""
        return commit.is_open_to(self._caller) and all(map(self._is_visible, commit.places))

    def _admits(self, document: Document) -> bool:
        commit = self.commit_of(document)
        return commit is not None and commit.is_open_to(self._caller)
