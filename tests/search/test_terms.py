import pytest

from muniment.graph.keywords.terms import analyzer, language_of


def terms(text, language="english"):
    return analyzer(language).terms(text).split()


def test_an_identifier_counts_by_its_parts_and_whole_in_any_style():
    assert terms("parseHTTPDate") == terms("parse_http_date") == ["pars", "http", "date", "parsehttpd"]


def test_versions_and_languages_keep_their_punctuation():
    assert terms("v7.14.2, (C++) or C#; 3.") == ["7.14.2", "c++", "or", "c#", "3"]


@pytest.mark.parametrize(
    ("language", "written", "typed"),
    [
        ("english", "Retries", "retry"),
        ("english", "cafe\u0301", "CAFÉ"),
        ("spanish", "Canciones", "cancion"),
        ("german", "Straße", "strasse"),
        ("turkish", "IŞIKLARI", "ışıklar"),
        ("turkish", "İstanbul", "istanbul"),
        ("russian", "Серверами", "сервер"),
    ],
)
def test_case_accents_and_endings_do_not_matter(language, written, typed):
    assert terms(written, language) == terms(typed, language)


def test_unspaced_text_counts_by_characters_and_pairs_and_frees_latin_words():
    assert terms("用Valkey缓存") == ["用", "valkey", "缓", "存", "缓存"]


def test_vowel_signs_stay_inside_their_word():
    assert terms("किताब।") == ["किताब"]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The key is in the drawer.", "english"),
        ("La llave está en el cajón de los cubiertos.", "spanish"),
        ("Der Schlüssel ist in der Schublade.", "german"),
        ("x = 1", "english"),
    ],
)
def test_a_language_is_known_by_its_commonest_words(text, language):
    assert language_of(text) == language
