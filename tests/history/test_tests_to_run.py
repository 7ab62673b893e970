import subprocess
import sys
from pathlib import Path

import pytest

from muniment.features.review import runners
from muniment.gateway.cli.commands.review import review
from tests.support.calls import symbols

PROJECT = {
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "shop.py": "def price():\n    return 1\n\n\ndef tax():\n    return 2\n\n\ndef other():\n    return 3\n",
    "tests/test_shop.py": """\
import unittest
from shop import other, price, tax

def test_price(): price()
def test_other(): other()

class Taxes(unittest.TestCase):
    def setUp(self): tax()
    def test_one(self): pass
""",
    "web/cart.js": "export function total() { return 1 }\n",
    "web/cart.test.js": "import { total } from './cart.js'\ntest('adds up', () => { total() })\n",
}


def test_pytest_runs_what_is_printed_and_two_runners_are_never_mixed(repository, open_folder):
    repository.commit(PROJECT)
    vault = open_folder(repository.folder)
    nothing = vault.run("review", "--tests")
    assert (nothing.stdout, "No test was found" in nothing.stderr) == ("", True)

    vault.write({"shop.py": PROJECT["shop.py"].replace("1", "10").replace("2", "20")})
    folder = vault.folder / "tests"
    words = vault.home.run("review", "--tests", cwd=folder).stdout.split()
    assert sorted(words) == ["test_shop.py::Taxes::test_one", "test_shop.py::test_price"]
    done = subprocess.run([sys.executable, "-m", "pytest", "-q", *words], cwd=folder, capture_output=True, text=True)
    assert "2 passed" in done.stdout

    vault.write({"web/cart.js": PROJECT["web/cart.js"].replace("1", "2")})
    mixed = vault.run("review", "--tests", check=False)
    assert (mixed.stdout, "--runner" in mixed.stderr, mixed.returncode > 0) == ("", True, True)
    assert vault.run("review", "--tests", "--runner", "jest").stdout.split() == ["--runTestsByPath", "web/cart.test.js"]


JAVA = "class CartTest { @Test void a() {} @Test void b() {} class Empty { @Test void c() {} } }"


@pytest.mark.parametrize(
    ("runner", "path", "text", "expected"),
    [
        ("pytest", "t/test_a.py", "class Mixin:\n def test_a(self): ...\ndef test_b(): ...", "t/test_a.py"),
        ("pytest", "t/test_a.py", "class TestA:\n def test_a(self): ...", "t/test_a.py::TestA::test_a"),
        ("unittest", "t/tests.py", "class A(TestCase):\n def test_a(self): ...", "t.tests.A.test_a"),
        ("vitest", "a.test.ts", "it('a b', () => {}); it('c', () => {})", "a.test.ts"),
        ("go", "p/a_test.go", "package p\nfunc TestA(t *T) {}\nfunc TestB(t *T) {}", "-run ^(TestA|TestB)$ ./p"),
        ("go", "p/a_test.go", "package p\nfunc (s *S) TestA() {}", "./p"),
        ("cargo", "src/lib.rs", "mod tests { #[test] fn adds() {} }", "--workspace -- adds"),
        ("maven", "A.java", JAVA, "-Dtest=CartTest#a+b,CartTest$Empty#c -Dsurefire.failIfNoSpecifiedTests=false"),
        ("gradle", "A.java", JAVA, "--tests CartTest.a --tests CartTest.b --tests CartTest$Empty.c"),
        ("gradle", "ATest.kt", "class ATest {\n@Test fun `a b`() {}\n}", "--tests ATest"),
        ("rspec", "spec/a_spec.rb", "describe 'a' do\n  it 'b' do\n  end\nend", "spec/a_spec.rb:2"),
        ("dotnet", "A.cs", "class A { [Fact] void B() {} }", "--filter FullyQualifiedName~A.B"),
    ],
)
def test_each_runner_gets_its_own_words(runner, path, text, expected):
    found = [each for each in symbols(path, text).values() if each.test_mark and each.kind != "class"]
    tests = [runners.Test(Path("/project", path), each) for each in found]
    assert " ".join(runners.arguments_for(runner, tests, Path("/project"))) == expected


def test_the_build_file_tells_maven_from_gradle(tmp_path):
    test = runners.Test(tmp_path / "src/test/ATest.java", None)
    assert runners.runner_of(test, "") == "gradle"
    (tmp_path / "pom.xml").touch()
    assert runners.runner_of(test, "pytest") == "maven"


def test_the_help_names_every_runner():
    [option] = [each for each in review.params if each.name == "runner"]
    assert ", ".join(runners.RUNNERS) in option.help
