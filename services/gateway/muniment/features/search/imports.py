"""Tell a passage that only imports what a question names from one that says something about it."""

import re

from muniment.features.search.question import Question
from muniment.graph.keywords.terms import analyzer
from muniment.shared.outline import Passage

# Outlines do not say where imports stand. Nearly all languages open one with the same few words.
_IMPORT = re.compile(
    r"^[ \t]*(?:(?:pub|global|static)\s+)?(?:import|from|use|using|require\w*|package|#\s*include|#import)\b"
    r"[^({\n]*(?:[({][^)}]*[)}])?.*|^.*\brequire\s*\(.*|^export\s*(?:type\s*)?(?:\*|\{[^}]*\})[^\n]*\bfrom\b.*",
    re.MULTILINE,
)


def is_mainly_imports(passage: Passage, question: Question) -> bool:
    """Whether it lies outside any definition, and owes at least half of its match to its imports."""
    if passage.symbol_key or (rest := _IMPORT.sub("", passage.text)) == passage.text:
        return False
    terms = analyzer("english").terms
    return 2 * question.coverage(set(terms(rest).split())) <= question.coverage(set(terms(passage.text).split()))
