"""The keyword index by itself, held to tantivy's BM25 and to a plain search of the text."""

import random
import re

import pytest
import tantivy

from muniment.engine.snapshot import HiddenFolders
from muniment.features.library.documents import Corpus, Document
from muniment.features.library.library import Library
from muniment.features.library.views import Narrowing
from muniment.graph.keywords.terms import analyzer
from muniment.shared.links import Place
from muniment.shared.outline import Passage
from muniment.shared.recent import Recent

WORDS = [
    *("send_mail", "sendMail", "SEND-MAIL", "send", "mails", "v1.2.3", "C++", "a.b", "0x1F", "naïve"),
    *("缓存服务", "\n", "\n\n", "the", "de la que", "x" * 70, "\x01", "\ud800", "$ref"),
    *(f"word{number}" for number in range(1500)),
]  # fmt: skip
FOLDERS = "", "app/", "app/core/", "app.old/", "app0/", "secret/"


def some_documents(seed, count):
    chance = random.Random(seed)

    def text():
        return " ".join(WORDS[int(len(WORDS) * chance.random() ** 4)] for _ in range(chance.choice([1, 30, 200])))

    def document(id):
        passages = [Passage(1000 * at + 1, 1000 * at + 999, text(), "A\nheading") for at in range(chance.randrange(4))]
        place = Place(chance.choice(["main", "wiki"]), f"{chance.choice(FOLDERS)}{id}.md")
        return Document(id, place, chance.choice([Corpus.NOTES, Corpus.TEXT]), passages)

    return list(map(document, range(count)))


def library_of(documents):
    library = Library()
    library.update(documents)
    return library


def results(view, limit=7):
    questions = [[("send",)], [("mail", "word3")], [("word1",), ("word700",), ("the",)], [("absent",)], []]
    searches = (
        search(words, limit) for words in questions for search in (view.keywords.search, view.keywords.with_all)
    )
    found = [[(ref.document.id, ref.position, score) for ref, score in view.refs(each).items()] for each in searches]
    return found, view.keywords.size(), view.contents.languages


@pytest.fixture(scope="module")
def documents():
    return some_documents(0, 200)


def test_scores_are_those_of_tantivy(documents):
    fields = tantivy.SchemaBuilder()
    fields.add_text_field("text", tokenizer_name="whitespace", index_option="freq")
    index, refs = tantivy.Index(fields.build()), [(each, at) for each in documents for at in range(len(each.passages))]
    writer = index.writer(15_000_000, 1)
    for document, position in refs:
        writer.add_document(tantivy.Document(text=document.terms(document.passages[position])))
    writer.commit()
    index.reload()
    view = library_of(documents).view(list(Corpus))
    for term in {*analyzer("english").terms(" ".join(WORDS[::7] + WORDS[:20])).split(), "absent", "zzz", "!"}:
        hits = index.searcher().search(tantivy.Query.term_query(index.schema, "text", term, "freq"), len(refs)).hits
        found = view.refs(view.keywords.search([(term,)], len(refs)))
        assert found == pytest.approx({refs[address.doc]: score for score, address in hits}, rel=1e-4), term


@pytest.mark.parametrize("phrase", [["send_mail"], ["SEND", "MAIL"], ["naïve"], ["ref"], ["word900"], ["heading"]])
def test_lines_are_found_by_their_exact_words(documents, phrase):
    view = library_of(documents).view(list(Corpus))
    found = zip(*(column.tolist() for column in view.keywords.lines_with([phrase])), strict=True)
    assert {(view.contents.numbered(file).id, position, line) for file, position, line in found} == {
        (document.id, position, number)
        for document in documents
        for position, passage in enumerate(document.passages)
        for number, line in enumerate(passage.text.split("\n"), passage.start)
        if set(phrase) <= set(re.findall(r"\w+", line))
    }


def test_any_series_of_changes_answers_as_a_fresh_index_does_and_leaves_few_parts(documents):
    chance, library, current = random.Random(1), library_of(documents), {each.id: each for each in documents}
    for step in range(60):
        added, removed = chance.sample(some_documents(step, 20), 2), chance.sample(sorted(current), 3)
        library.update(added, removed)
        current = {id: each for id, each in current.items() if id not in removed} | {each.id: each for each in added}
        assert len(library.parts) <= 8
    assert results(library.view(list(Corpus))) == results(library_of(current.values()).view(list(Corpus)))


def test_hidden_files_have_no_bearing_on_a_score(documents):
    hidden = HiddenFolders(["secret/"])
    visible = [each for each in documents if not hidden.hide(each.place)]
    limited = library_of(documents).contents(hidden).view([Corpus.TEXT])
    assert results(limited) == results(library_of(visible).view([Corpus.TEXT]))


@pytest.mark.parametrize("path", ["", "app", "app/core", "ap", "app/7.md"])
def test_a_folder_takes_what_lies_in_it_and_makes_no_other_document(documents, path):
    view = library_of(documents).contents().view(list(Corpus), [Narrowing([Place("wiki", path)])])
    assert not view.contents.numbers
    assert sorted(view.ids()) == [
        each.id
        for each in documents
        if each.place.source == "wiki" and (not path or f"{each.place.path}/".startswith(f"{path}/"))
    ]


def test_what_was_used_longest_ago_leaves_a_full_cache():
    recent = Recent(10)
    for key in "abc":
        recent.put(key, key.upper(), 4)
        recent.get("a")
    assert [recent.get(key) for key in "abc"] == ["A", None, "C"]
