"""The tools that answer questions. Each imports its work when first called, as search's libraries load slowly."""

from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, Endpoint, operation
from muniment.features.search.schemas import Ask, CodeGrounding, Grounding, JointGrounding


@operation("aingle_ground", endpoint=Endpoint.NOTES, grant=Grant.READ)
def aingle_ground(context: Context, arguments: Ask) -> Grounding:
    """Find the passages of notes, documents and approved facts that answer a question, with citations and a verdict:
    grounded, weak or ungrounded. Ask in a full sentence. For source code, use code_ask.
    """
    from muniment.features.search.asking import ground

    return ground(context, arguments)


@operation("code_ask", endpoint=Endpoint.CODE, grant=Grant.READ)
def code_ask(context: Context, arguments: Ask) -> CodeGrounding:
    """Answer a question of fact, such as why something was done, from code, notes, commit messages and approved
    facts: a few cited passages and a verdict, grounded, weak or ungrounded.
    """
    from muniment.features.search.asking import ask_code

    return ask_code(context, arguments)


@operation("ask", grant=Grant.READ)
def ask(context: Context, arguments: Ask) -> JointGrounding:
    """Ask the notes and the code, each for its own verdict. For people, who need not know where the answer lies."""
    from muniment.features.search.asking import ask_both

    return ask_both(context, arguments)


@operation("vectors_rebuild", grant=Grant.SETTINGS)
def vectors_rebuild(context: Context, _: Arguments) -> None:
    """Drop the vault's sketches, so that they are made again with the model that is now chosen."""
    from muniment.features.library.embedding import rebuild_vectors

    rebuild_vectors(context.vault)
