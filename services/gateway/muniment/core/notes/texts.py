"""The text of notes, as the index holds it: masked, and cut into passages."""

from muniment.core.context import Context
from muniment.graph.catalog import File
from muniment.ingest.notes.note_names import fold
from muniment.shared.outline import Passage


def passages_of(context: Context, files: list[File]) -> dict[int, list[Passage]]:
    contents = context.vault.store.contents
    readings = {file.id: contents.reading_of(file.version) for file in files}
    passages = contents.passages(set(readings.values()))
    return {id: passages.get(reading, []) for id, reading in readings.items()}


def notes_with_words(context: Context, names: list[str]) -> list[int]:
    notes = passages_of(context, [file for file in context.files() if file.version.is_note])
    texts = {id: fold(" ".join(passage.text for passage in passages)) for id, passages in notes.items()}
    return [id for id, text in texts.items() if any(all(word in text for word in name.split()) for name in names)]
