import pytest

from muniment.ingest.code.catalog import may_be_script, script_reader_for
from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read, symbols, uncertain_calls

POST = r"""<?php
    namespace Depot\Post;
    interface Priced { function price(): int; }
    trait Stamps { function stamp(): static { return $this; } }
    class Letter implements Priced {
        use Stamps { stamp as frank; }
        function price(): int { return 1; }
        static function make() { return new static(); }
        function __invoke() {}
    }
    function weigh() {}
"""


@pytest.mark.parametrize(
    "members",
    [
        "function go(?Mail $m) { $m?->price(); }",
        r"function go() { (new \Depot\Post\Letter)->stamp()->price(); }",
        "function go() { Post\\Letter::make()->frank()->price(); }",
        "function __construct(private Mail $m) {} function go() { $this->m->price(); }",
        "private $m; function __construct(Mail $m) { $this->m = $m; } function go() { $this->m->price(); }",
        "/** @param array<int, Mail> $all */\nfunction go(array $all) { foreach ($all as $k => $m) $m->price(); }",
        "function go($all) { /** @var Mail $m */ $m = $all[0]; $m->price(); }",
        "function go() { if (!$this->m instanceof Mail) { throw new E(); } $this->m->price(); }",
        "function go($container) { $container->get(Mail::class)->price(); }",
        "function go(Mail $m) { return function () use ($m) { $m->price(); }; }",
    ],
)
def test_a_receiver_is_typed(members):
    text = f"<?php\nnamespace Depot;\nuse Depot\\Post\\{{Letter as Mail}};\nclass Desk {{\n{members}\n}}"
    assert "desk.php:Desk.go -> post.php:Letter.price" in calls({"post.php": POST, "desk.php": text})


def test_a_function_is_found_by_import_or_outside_the_namespace_but_a_class_is_not():
    files = {
        "post.php": POST,
        "global.php": "<?php function send() {} class Van {}",
        "desk.php": r"<?php namespace Desk; use function Depot\Post\weigh; weigh(); send(); new Van(); strlen('');",
    }
    assert [call for call in calls(files) if call.startswith("desk")] == [
        "desk.php -> global.php:send",
        "desk.php -> post.php:weigh",
    ]


def test_a_property_is_not_the_method_of_its_name():
    text = r"""<?php
        class A {
            private \Depot\Post\Letter $send;
            function send() {}
            function go() { ($this->send)(); }
        }
    """
    assert calls({"post.php": POST, "a.php": text})[0] == "a.php:A.go -> post.php:Letter.__invoke"


def test_bases_includes_and_callbacks_make_edges():
    text = r"""<?php
        require_once __DIR__ . '/../post.php';
        class Parcel extends Depot\Post\Letter {
            function price(): int { usort($a, [$this, 'compare']); return parent::price(); }
            function compare() {}
        }
    """
    files = {"post.php": POST, "app/parcel.php": text}
    assert "app/parcel.php:Parcel.price -> post.php:Letter.price" in calls(files)
    assert "app/parcel.php:Parcel.price -> post.php:Letter.price" in edges(files, Predicate.OVERRIDES)
    assert "app/parcel.php:Parcel.price -> app/parcel.php:Parcel.compare" in edges(files, Predicate.REFERENCES)
    assert edges(files, Predicate.IMPORTS) == ["app/parcel.php -> post.php"]


def test_symbols_and_tests_are_recognised():
    text = """<?php
        enum Size { case Small; }
        class DeskTest extends TestCase {
            const MAX = 1;
            /** Checks it. */
            #[Test]
            public function opens(): void {}
            function testCloses() {}
            function helper() {}
        }
        it('sorts', function () {});
    """
    found = symbols("a.php", text)
    assert list(found)[:4] == ["enum:Size", "const:Size.Small", "class:DeskTest", "const:DeskTest.MAX"]
    assert [each.name for each in found.values() if each.is_test] == ["opens", "testCloses", "sorts"]
    opens = found["fn:DeskTest.opens"]
    assert (opens.start, opens.signature, opens.doc) == (6, "public function opens(): void", "Checks it.")


def test_a_half_written_file_loses_only_the_broken_part():
    text = "<?php\nfunction a() {}\nfunction b() { $x = ; }\nfunction c() { a(); }"
    assert calls({"a.php": text}) == ["a.php:c -> a.php:a"]
    assert read("a.php", text)[1].problems == ["syntax error near line 3"]


def test_functions_methods_and_classes_match_in_any_case():
    files = {
        "a.php": "<?php namespace App; class Kiln { function fireUp() {} } function Cool() {} class Count {}",
        "b.php": "<?php namespace App; function go(KILN $kiln) { $kiln->fireup(); cool(); new kiln(); count([]); }",
    }
    assert calls(files) == ["b.php:go -> a.php:Cool", "b.php:go -> a.php:Kiln", "b.php:go -> a.php:Kiln.fireUp"]


def test_a_common_name_on_an_unknown_value_is_guessed_only_with_a_sign():
    text = """
        <?php
        class Settings { function get($key) {} }
        function visit($client) { $client->get('/'); }
        function show($settings) { $settings->get('theme'); }
    """
    assert uncertain_calls({"a.php": text}) == ["a.php:show -> a.php:Settings.get"]


@pytest.mark.parametrize(
    ("doc", "accessor", "binding"),
    [
        ("", "Stamps::class", ""),
        ("", "'mail.post'", "$this->app->singleton('mail.post', function () { return new Stamps(); });"),
        ("", "'post'", "app()->bind('post', fn () => app(Stamps::class));"),
        ("", "'post'", "App::bind('post', Stamps::class);"),
        ("", "'post'", "$this->app->alias(Stamps::class, 'post');"),
        ("/** @see \\Stamps */", "'post'", ""),
    ],
)
def test_a_facade_runs_the_service_behind_it(doc, accessor, binding):
    files = {
        "Stamps.php": "<?php class Stamps { function frank() {} }",
        "Post.php": f"<?php\n{doc}\nclass Post {{ function getFacadeAccessor() {{ return {accessor}; }} }}",
        "Provider.php": f"<?php class Provider {{ function register() {{ {binding} }} }}",
        "send.php": "<?php Post::frank();",
    }
    assert "send.php -> Stamps.php:Stamps.frank" in calls(files)


def test_a_real_time_facade_is_the_class_that_it_names():
    files = {
        "Stamps.php": "<?php namespace App; class Stamps { function frank() {} }",
        "send.php": r"<?php use Facades\App\Stamps; Stamps::frank();",
    }
    assert calls(files) == ["send.php -> Stamps.php:Stamps.frank"]


def test_a_suffix_that_php_shares_is_decided_by_the_opening():
    assert may_be_script("garden.module") and not may_be_script(".profile")
    assert script_reader_for(b"\xef\xbb\xbf\r\n<?PHP\r\n") == "php"
    assert script_reader_for(b"; an assembler's include") is None
