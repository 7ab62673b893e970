from tests.support.calls import read, symbols
from tests.support.wiring import entry_points, references, runs

COMPOSE = """
    x-shared: &shared
      LEVEL: debug
    services:
      mailer:
        environment:
          <<: *shared
          RELAY_HOST: relay
      web:
        environment:
          - PORT=80
"""
BUS = """
    name = "Our bus"
    families = ["python"]

    [[provides]]
    kind = "message"
    on = ["call subscribe"]
    key = "{0}"
    target = "1"

    [[provides]]
    kind = "message"
    on = ["decorator handles"]
    key = "{0}"
    target = "@subject"

    [[uses]]
    kind = "message"
    on = ["call publish"]
    key = "{0}"
"""


def test_variables_that_a_deployment_sets_are_symbols():
    assert list(symbols("compose.yaml", COMPOSE)) == ["env:mailer.LEVEL", "env:mailer.RELAY_HOST", "env:web.PORT"]
    assert list(symbols("Dockerfile", 'FROM x\nENV A=1 \\\n  B="c D=1"\nENV E 2')) == ["env:A", "env:B", "env:E"]


def test_code_uses_the_variables_that_it_reads_from_the_environment():
    files = {
        "compose.yaml": COMPOSE,
        "mail.py": """
            import os
            def relay(): return os.environ["RELAY_HOST"], os.getenv("LEVEL")
            def label(labels): return labels["RELAY_HOST"], labels.get("PORT")
        """,
        "web.js": "export function port() { return process.env.PORT }",
    }
    assert references(files) == [
        "mail.py:relay -> compose.yaml:mailer.LEVEL",
        "mail.py:relay -> compose.yaml:mailer.RELAY_HOST",
        "web.js:port -> compose.yaml:web.PORT",
    ]


def test_aliases_that_multiply_are_cut_off():
    levels = "".join(f"k{n}: &k{n} {{a: *k{n - 1}, b: *k{n - 1}}}\n" for n in range(1, 40))
    assert read("application.yml", f"k0: &k0 {{a: 1}}\n{levels}")[1].problems == ["only its first 5,000 keys are read"]


def test_a_project_describes_its_own_framework():
    code = """
        def count(): ...
        bus.subscribe("lamp.sold", count)
        @bus.handles("lamp.burnt")
        def order(): ...
        def sell(): bus.publish("lamp.sold")
        def burn(): bus.publish("lamp.burnt", 1)
    """
    assert runs({"a.py": code}) == []
    files = {"a.py": code, "bus.muniment.toml": BUS}
    assert runs(files) == ["a.py:burn -> a.py:order", "a.py:sell -> a.py:count"]
    assert entry_points(files, "message") == ["lamp.burnt -> a.py:order", "lamp.sold -> a.py:count"]


def test_a_faulty_description_says_what_is_wrong():
    [problem] = read("bus.muniment.toml", BUS.replace("call publish", "publish"))[1].problems
    assert problem.startswith("'publish' is not a shape followed by names") and "uses[0]" in problem
