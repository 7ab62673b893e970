"""The approved facts and the commit messages that may answer a question. Neither is in the keyword index of files."""

from itertools import islice

from muniment.engine.context import Context
from muniment.features.history.messages import Messages
from muniment.features.history.past import timeline_at_hand
from muniment.features.library.documents import Document, fact_document
from muniment.features.library.views import Admits
from muniment.features.memory.facts import Fact
from muniment.features.search.question import asks_about_the_past, read_question
from muniment.shared.clock import timestamp

MOST_COMMITS = 4
_COMMITS_CHECKED = 12


def fact_documents(facts: list[Fact]) -> list[Document]:
    return [fact_document(fact.uri, fact.subject, fact.text, fact.anchor, timestamp(fact.clock)) for fact in facts]


def commits_about(context: Context, text: str, admits: Admits) -> tuple[list[Document], list[str]]:
    """The best few, and what is missing from history if the question is about the past."""
    is_asked_for = asks_about_the_past(text)
    if (timeline := timeline_at_hand(context.vault)) is None:
        return [], ["Commit messages were not searched, as git history has not been read yet."] * is_asked_for
    limits = timeline.limits if is_asked_for else []
    if not timeline.commits:
        return [], limits
    messages = Messages(context, timeline)
    view = messages.view
    refs = view.refs(view.keywords.search(read_question(text, view).search_terms, _COMMITS_CHECKED))
    found = dict.fromkeys(ref.document for ref in refs)
    quotable = (
        each for each in filter(admits, found) if (commit := messages.commit_of(each)) and messages.may_quote(commit)
    )
    return list(islice(quotable, MOST_COMMITS if is_asked_for else 1)), limits
