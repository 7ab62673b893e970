"""Tests that are declared by a call with a title and a callback, as in Jest, RSpec, busted and testthat."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum

from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import Defined, Name, Tuple
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.symbols import Extent

MAX_TITLE = 160
MAX_HOOKS = 8

# Both are kept as locals, so that a callback which is read later still finds them.
_SUITE = "<suite>"
_HOOKS = "<hooks>"


class Block(Enum):
    SUITE = 0
    TEST = 1
    HOOK = 2
    """It runs around every test of its suite, so each of them refers to it."""


@contextmanager
def spec_block(reader: Reader, block: Block, title: str, node: Extent) -> Iterator[None]:
    """Read the callback inside this. A test or hook becomes a symbol, named after its suites and its title."""
    suite, hooks = reader.scope.get(_SUITE), reader.scope.get(_HOOKS)
    earlier = hooks.items if isinstance(hooks, Tuple) else ()
    name = " ".join((f"{suite.name} > {title}" if isinstance(suite, Name) else title).split())[-MAX_TITLE:] or "test"
    if block is Block.SUITE:
        with reader.block() as scope:
            scope.names[_SUITE] = Name(name)
            yield
        return
    with reader.block(reader.lambda_context()):
        definition = reader.define("test" if block is Block.TEST else "fn", name, node)
    symbol = reader.symbol(definition)
    symbol.signature = symbol.signature.partition("{")[0][:MAX_TITLE].rstrip()
    symbol.is_test = block is Block.TEST
    if block is Block.HOOK:
        reader.scope.names[_HOOKS] = Tuple((*earlier, Defined(definition.key))[-MAX_HOOKS:])
    with reader.inside(definition):
        for hook in earlier if block is Block.TEST else ():
            reader.use(Use.REFERENCE, hook, node)
        yield
