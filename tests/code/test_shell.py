import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read, symbols, uncertain_calls


@pytest.mark.parametrize(
    "line",
    [
        ". ../lib/log.sh",
        'source "$(dirname "$0")/../lib/log.sh"',
        'source "${ROOT}"/lib/log.sh',
        'LIB="$ROOT/lib/log.sh"; source "$LIB"',
        "source $HERE/all.sh",
    ],
)
def test_a_sourced_files_functions_are_called(line):
    files = {
        "bin/run.sh": f'{line}\nmain() {{ x="$(say hi | sort)"; }}',
        "bin/all.sh": "source lib/log.sh",
        "lib/log.sh": "say() { echo; }",
        "other/say.sh": "say() { echo; }",
    }
    assert calls(files) == ["bin/run.sh:main -> lib/log.sh:say"]


def test_a_function_of_a_file_that_is_not_sourced_is_only_likely():
    files = {"a.sh": "say hi; echo hi", "b.sh": "say() { :; }\necho() { :; }"}
    assert (calls(files), uncertain_calls(files)) == ([], ["a.sh -> b.sh:say"])


def test_traps_variables_and_other_scripts_are_referred_to():
    text = 'readonly TMP=/x\n# Tidies up.\nfunction tidy { local N; rm "$TMP" $N; }\nN=1\ntrap tidy EXIT\nbash ./b.sh'
    files = {"a.sh": text, "b.sh": ":"}
    assert edges(files, Predicate.REFERENCES) == ["a.sh -> a.sh:tidy", "a.sh:tidy -> a.sh:TMP"]
    assert edges(files, Predicate.IMPORTS) == ["a.sh -> b.sh"]
    assert symbols("a.sh", text)["fn:tidy"].doc == "Tidies up."


def test_bats_tests_are_functions():
    text = 'load helper\n@test "it says hi" {\n  run -0 say hi\n}'
    assert calls({"a.bats": text, "helper.bash": "say() { :; }"}) == ["a.bats:test__it_says_hi -> helper.bash:say"]
    assert [each.is_test for each in symbols("a.bats", text).values()] == [True]


def test_a_half_written_file_loses_only_the_broken_part():
    text = "a() { :; }\nb() { x | | y; }\nc() { a; }"
    assert calls({"a.sh": text}) == ["a.sh:c -> a.sh:a"]
    assert read("a.sh", text)[1].problems


def test_expansions_that_the_grammar_lacks_are_read():
    text = 'cut() {\n  a=${line:$start:$size}\n  echo "${out:+${out};}1"\n}\n'
    assert read("a.sh", text)[1].problems == []
