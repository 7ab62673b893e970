"""The symbols that approved decisions name.

Their text goes to no worker and into no table, since an erased event must leave no copy behind.
"""

from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from muniment.engine.context import OWNER, Context
from muniment.engine.home import Home
from muniment.engine.snapshot import Snapshot
from muniment.engine.vault import Vault
from muniment.engine.views import memo, shared
from muniment.features.code.find import find_symbols
from muniment.features.code.nodes import Node
from muniment.features.memory.facts import Fact, approved_decisions, memory_revision
from muniment.shared.notes import Mention, MentionForm
from muniment.shared.outline import qualified_name


class Naming(NamedTuple):
    fact: Fact
    mention: Mention

    @property
    def name(self) -> str:
        """Dotted, and without the file that the mention may give."""
        path, _, symbol = self.mention.name.partition("#")
        return qualified_name(symbol) if path.startswith("sym://") else symbol or path

    @property
    def reading(self) -> Mention:
        """The mention without its file, unless it is of a whole file."""
        return replace(self.mention, name=self.name, kind="" if "#" in self.mention.name else self.mention.kind)


@shared
@memo
def _namings(_: Snapshot, home: Home, vault: Vault, _memory_revision: int) -> dict[str, list[Naming]]:
    return _read(approved_decisions(Context(home, OWNER, vault)))


def namings(context: Context) -> dict[str, list[Naming]]:
    """By the bare name that they mention, newest decision first."""
    revision = memory_revision(context)
    return _namings(context.snapshot, context.home, context.vault, revision) if revision else {}


def meant_by(context: Context, naming: Naming) -> tuple[list[Node], bool]:
    """The symbols that a mention can mean, and whether it is sure to mean them."""
    found = find_symbols(context, naming.mention.name)
    found = [node for node in found if not node.is_in_tests] or found
    is_one = len({(node.file.id, qualified_name(node.uri.rpartition("#")[2])) for node in found}) == 1
    is_plain_word = naming.mention.form is MentionForm.PROSE and naming.name.isalnum() and not naming.mention.kind
    return found, is_one and not is_plain_word and not naming.fact.is_of_unknown_project


def _read(facts: list[Fact]) -> dict[str, list[Naming]]:
    from muniment.ingest.notes.outliner import outline_note  # It loads YAML.

    by_name = defaultdict(list)
    for fact in reversed(facts):
        note = outline_note(fact.text, "markdown")[1].note
        mentions = {mention.name: mention for mention in note.mentions} if note else {}
        for naming in (Naming(fact, each) for each in mentions.values() if each.form is not MentionForm.SAMPLE):
            by_name[naming.name.rpartition(".")[2]].append(naming)
    return dict(by_name)


def naming_of(context: Context, node: Node) -> list[tuple[Naming, bool]]:
    """The decisions that name a symbol, each with whether it surely does. Sure ones come first."""
    found: dict[str, tuple[Naming, bool]] = {}
    for naming in namings(context).get(node.name, ()):
        nodes, is_sure = meant_by(context, naming)
        if any(each.id == node.id for each in nodes) and (is_sure or naming.fact.uri not in found):
            found[naming.fact.uri] = naming, is_sure
    return sorted(found.values(), key=lambda pair: not pair[1])
