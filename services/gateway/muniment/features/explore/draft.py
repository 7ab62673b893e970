"""An answer in the making: what it quotes, what it is chiefly about, and what it has to say first."""

from dataclasses import dataclass, field

from muniment.engine.context import Context
from muniment.features.code.nodes import Node
from muniment.features.explore.excerpts import Excerpts, Span, span_of_file, span_of_symbol
from muniment.features.library.views import View


@dataclass
class Draft:
    context: Context
    view: View
    """Every file that the caller may see."""
    excerpts: Excerpts
    opening: list[str] = field(default_factory=list)
    """The lines above the source."""
    focus: list[Node] = field(default_factory=list)
    """The few definitions or files whose entry points, tests, decisions and commits are given."""
    elsewhere: list[Span] = field(default_factory=list)
    """Matches in notes and configuration, which are only pointed at."""

    def say(self, line: str) -> None:
        """A line takes at most half of the room that is left, so long names cannot push an answer past its size."""
        if len(line.encode()) > (limit := self.excerpts.room // 2):
            line = line.encode()[: max(limit, 0)].decode(errors="ignore") + "…"
        self.opening.append(line)
        self.excerpts.room -= len(line.encode()) + 1

    def span_of(self, node: Node) -> Span | None:
        """None for a file that search has not loaded yet."""
        if (document := self.view.document(node.file.id)) is None:
            return None
        return span_of_symbol(document, node.symbol) if node.symbol else span_of_file(document)

    def with_members(self, node: Node) -> list[Node]:
        """A file or a type stands for what is defined in it too."""
        document = self.view.document(node.file.id)
        if document is None or (node.symbol and node.symbol.kind == "fn"):
            return [node]
        prefix, keys = f"{node.symbol.qualified_name}." if node.symbol else "", self.context.home.keys
        members = (each for each in document.symbols.values() if each.qualified_name.startswith(prefix))
        return [node, *(Node(keys.node(document.place, each.key), node.file, each) for each in members)]

    def node_of(self, span: Span) -> Node | None:
        file, key = self.context.file(span.document.id), span.symbol.key if span.symbol else ""
        return Node(self.context.home.keys.node(file.place, key), file, span.symbol) if file else None
