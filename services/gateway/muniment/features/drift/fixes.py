"""Rewrite the mentions of what history proves was renamed or moved, and nothing else."""

import posixpath
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Sequence
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from muniment.engine.context import Context
from muniment.features.drift.findings import Judged
from muniment.features.drift.notes import path_from
from muniment.features.history.timeline import Timeline
from muniment.ingest.notes.catalog import DOCUMENT_READERS, note_reader_for
from muniment.ingest.notes.linker import names_file
from muniment.ingest.notes.symbol_names import module_of
from muniment.shared.history import State
from muniment.shared.notes import MentionForm

_MARKED = re.compile(r"`++[^`]++`++|\]\([^)]*\)|^\s*(?:\.\. |:::|\[[^\]]*\]:).*")
_WIDE_ENCODINGS = {BOM_UTF16_LE: "utf-16-le", BOM_UTF16_BE: "utf-16-be"}


class Fix(NamedTuple):
    file: Path
    content: bytes
    diff: str


def fixes_of(context: Context, timeline: Timeline, judged: Sequence[Judged]) -> list[Fix]:
    by_path: dict[str, list[tuple[Judged, State, State]]] = {}
    for each in judged:
        is_text = each.source.place.source and note_reader_for(each.source.place.path) not in DOCUMENT_READERS
        if is_text and (move := _proven_move(timeline, each)):
            by_path.setdefault(path_from(context, context.vault.folder, each.source.place), []).append((each, *move))
    fixes = []
    for path, moves in sorted(by_path.items()):
        content = (context.vault.folder / path).read_bytes()
        # Bytes that are no UTF-8 pass through as they are, and so do the line ends and the byte order mark.
        encoding = _WIDE_ENCODINGS.get(content[:2], "utf-8")
        old = re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", content.decode(encoding, "surrogateescape"))
        new = list(old)
        # A longer mention may hold a shorter one.
        for each, *states in sorted(moves, key=lambda move: -len(move[0].reference.mention.text)):
            if (index := each.reference.mention.line - 1) < len(new):
                new[index] = _rewritten(new[index], each, _replacements(each, *states))
        if new != old:
            was, now = ([line.rstrip("\r\n").encode(errors="replace").decode() for line in side] for side in (old, new))
            diff = "\n".join(unified_diff(was, now, f"a/{path}", f"b/{path}", n=0, lineterm=""))
            fixes.append(Fix(context.vault.folder / path, "".join(new).encode(encoding, "surrogateescape"), diff))
    return fixes


def _proven_move(timeline: Timeline, judged: Judged) -> tuple[State, State] | None:
    """Each step must keep the code or the name. A similar name alone is only a suggestion."""
    departure = judged.culprit
    if not (departure and departure.change.old and judged.finding.suggestion and (fate := timeline.fate(departure))):
        return None
    steps = [event.change for event in timeline.lineage(fate) if event.order >= departure.order]
    pairs = [(step.old, step.new) for step in steps if step.old and step.new]
    is_proven = all(old.digest == new.digest or old.name == new.name or not old.key for old, new in pairs)
    return (departure.change.old, pairs[0][1]) if pairs and is_proven else None


def _replacements(judged: Judged, old: State, new: State) -> list[tuple[str, str]]:
    mention = judged.reference.mention
    before, after = (each.qualified_name.split(".") if each.key else [] for each in (old, new))
    if len(before) != len(after):
        return []  # A function that became a method is called in another way.
    renames = list(zip(before, after, strict=True))
    if names_file(mention):
        path = mention.name.partition("#")[0]
        if path.startswith("."):
            moved = posixpath.relpath(new.place.path, posixpath.dirname(judged.source.place.path) or ".")
            return [*renames, (path.removeprefix("./"), moved)]
        return [
            *renames,
            (old.place.path, new.place.path),
            (path, new.place.path if "/" in path else posixpath.basename(new.place.path)),
        ][: len(renames) + 1 + (old.place.path not in path)]
    # As much of the module's name is replaced as the note gives.
    written = judged.reference.name.split(".")[: -len(before) or None]
    was, now = (module_of(each.place).split(".") for each in (old, new))
    unwritten = was[: len(was) - len(written)]
    if written and unwritten + written == was:
        now = now[len(unwritten) :] if now[: len(unwritten)] == unwritten else now[-len(written) :]
        renames += zip(written, now, strict=True) if len(written) == len(now) else [(".".join(written), ".".join(now))]
    return renames


def _rewritten(line: str, judged: Judged, replacements: list[tuple[str, str]]) -> str:
    mention, changes = judged.reference.mention, {old: new for old, new in replacements if old != new}
    words = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, changes))})(?![\w-])")

    def replace(text: re.Match[str]) -> str:
        return words.sub(lambda word: changes[word[0]], text[0])

    if not changes:
        return line
    if mention.form is MentionForm.SAMPLE:
        # Which of two namesakes was meant, or whether the other names of an import moved too, is not known here.
        code = re.split(r"\s(?:#|//)", line)[0]
        is_plain = code.count(mention.text) == 1 and ("," not in code or set(words.findall(code)) <= {mention.text})
        return re.sub(".+", replace, code) + line[len(code) :] if is_plain else line
    spellings = [mention.text, *mention.name.partition("#")[:1] * ("#" in mention.name)]
    pattern = rf"(?<![\w-])(?:{'|'.join(map(re.escape, spellings))})(?![\w-])"
    # After a dot it is another thing's member, unless it stands nowhere else.
    mentions = re.compile(rf"(?<!\.){pattern}" if re.search(rf"(?<!\.){pattern}", line) else pattern)
    if mention.form is MentionForm.PROSE or not _MARKED.search(line):
        return mentions.sub(replace, line)
    return _MARKED.sub(lambda marked: mentions.sub(replace, marked[0]), line)
