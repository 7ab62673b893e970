"""Notice that a question is about a module which the best passages' files import, and which the index lacks.

The code that uses a generated, excluded or deleted module matches a question about it well, and cannot answer it.
Only an import by a relative path is sure to mean a file of the vault.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence

from muniment.features.library.documents import Corpus, Document
from muniment.features.library.views import Narrowing, View
from muniment.features.search.candidates import Candidate
from muniment.features.search.question import Question
from muniment.features.search.rank_code import name_match
from muniment.shared.links import Place
from muniment.shared.terminal import one_line

_RELATIVE_IMPORT = re.compile(
    r"""
      ^[\ \t]*from\ (?P<dots>\.+)(?P<dotted>\w[\w.]*)\ import\b
    | ^(?![\ \t]*\*)[\w\ \t{},=$*]{0,200}?\b(?:from|import|require)[\ (]+["'](?P<path>\.\.?/[\w./-]*\w)["']
    """,
    re.MULTILINE | re.VERBOSE,
)


def doubt_of_missing_module(question: Question, best: Sequence[Candidate], view: View) -> str:
    """A sentence, or nothing."""
    for document in dict.fromkeys(each.document for each in best if each.document.corpus in (Corpus.CODE, Corpus.TEXT)):
        for module in dict.fromkeys(_imported(document)):
            if name_match(question, posixpath.basename(module.path)) and not _is_indexed(module, view):
                return one_line(f"{document.place.path} imports {module.path}, which is not indexed.")
    return ""


def _imported(document: Document) -> Iterator[Place]:
    """Without their suffixes, since an import may name `.js` and mean `.ts`."""
    source, importer = document.place
    for match in (match for passage in document.passages for match in _RELATIVE_IMPORT.finditer(passage.text)):
        if match["path"]:
            relative = posixpath.splitext(match["path"])[0]
        else:
            relative = "../" * (len(match["dots"]) - 1) + match["dotted"].replace(".", "/")
        yield Place(source, posixpath.normpath(posixpath.join(posixpath.dirname(importer), relative)))


def _is_indexed(module: Place, view: View) -> bool:
    """As a file or a folder, whatever the question's filters."""
    folder = Narrowing([Place(module.source, posixpath.dirname(module.path))])
    beside = view.contents.view(list(Corpus), [folder]).places()
    return any(place.path.startswith((f"{module.path}.", f"{module.path}/")) for place in beside)
