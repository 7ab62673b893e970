"""Tell a folder that a program writes. The next run may empty it, or it may be shipped, so it gets no manifest."""

from itertools import islice

from muniment.features.board.files import MANIFEST
from muniment.features.board.survey import Survey
from muniment.shared.folder_roles import has_generated_header, is_generated_path

_SAMPLED_FILES = 20


def is_generated(survey: Survey, folder: str) -> bool:
    if is_generated_path(f"{folder}/") or (survey.tree and survey.tree.ignores(f"{folder}/{MANIFEST}")):
        return True
    inside = (file for path, file in sorted(survey.code.files.items()) if path.startswith(f"{folder}/"))
    files = list(islice((file for file in inside if file.version.symbol_count), _SAMPLED_FILES))
    passages = survey.context.store.contents.passages_of(files)
    marked = sum(has_generated_header("\n".join(each.text for each in passages[file.id][:3])) for file in files)
    return marked * 2 > len(files)
