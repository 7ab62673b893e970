import random

import pytest

from muniment.ingest.files.text import decode, is_bulk_data, is_minified
from muniment.ingest.reading import read

SAMPLES = ["# Café\n\nLa crème est prête à servir.\n", "Größe der Straße für Müller\n", "El niño comió mañana.\n"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("padding", [0, 7, 64])
def test_every_way_of_saving_gives_the_same_text(encoding, newline, padding):
    for text in SAMPLES:
        assert decode(text.replace("\n", newline).encode(encoding) + bytes(padding)) == text


@pytest.mark.parametrize(
    "text",
    ["", "é", "木工 🪵", "x " * 200_000 + "é", '<meta charset="gbk"> é', "a +AOk-t+AOk- b ~{<:Ky2;S{#,NpJ)l6HK!#~}"],
)
def test_utf_8_is_never_taken_for_something_else(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Привет, это заметка.\n", "cp1251"), ("これは日本語のメモです。\n", "shift_jis"), ("Dobrý večer\n", "cp1250")],
)
def test_a_national_encoding_is_listed_as_maybe_wrong(text, encoding):
    assert read(text.encode(encoding), "markdown", 10).outline.problems == [
        "it was read as Windows-1252, so letters may be wrong; save it as UTF-8"
    ]
    assert not read(f"{text} ÀÁÂÃ ————".encode(), "markdown", 10).outline.problems
    assert not read(text.encode("utf-16") + bytes(7), "markdown", 10).outline.problems


@pytest.mark.parametrize("text", ["naïve\n", "Price: £5\n", "20 °C ± 2\n", "def größe(x):\n", "It’s “done” – €5\n"])
def test_a_few_western_accents_are_read(text):
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    "text", ["def größe():\n", "# 笔记\n\n今天我们讨论了设计。见 [[架构]]\n", "Привет, это заметка о работе.\n"]
)
def test_a_stray_byte_changes_no_other_letter(text):
    assert decode(text.encode() + b"don\x92t\n") == text + "don’t\n"


@pytest.mark.parametrize("cut", [1, 2])
def test_utf_16_that_was_cut_short_is_read_up_to_there(cut):
    assert decode(SAMPLES[0].encode("utf-16")[:-cut]).startswith(SAMPLES[0][:-1])


def test_binary_data_is_no_text():
    assert decode(random.Random(0).randbytes(4000)) is None
    assert decode(b"\x89PNG\r\n\x1a\n" + bytes(range(256))) is None


def test_a_bundle_is_minified_but_code_with_one_long_string_is_not():
    assert is_minified("/* licence */\n" + "function t(a){return n(a)+1};" * 500)
    assert not is_minified(f'ICON = "{"a=(1);" * 5000}"\n\ndef icon():\n    return ICON\n')


def test_figures_and_word_lists_are_bulk_data_but_long_prose_is_not():
    assert is_bulk_data("2031-04-05 17.25 ok\n" * 20_000)
    assert is_bulk_data("aardvark\nabacus\n" * 20_000)
    assert not is_bulk_data("On day 12 we walked to the coast.\n\n" * 20_000)
    assert not is_bulk_data("今日は海岸まで歩いて、古い灯台の写真を撮りました。\n\n" * 20_000)
