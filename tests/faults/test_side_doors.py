"""What is private, hidden or forgotten must not come out through files that are not indexed, or through commits."""

import pytest

from muniment.shared.errors import BadInput
from tests.support.agents import Agent
from tests.support.repositories import ScratchRepository
from tests.support.vaults import eventually

CODE = {"shop/cart.py": "def checkout(): ...\n"}


def mentioning(caller):
    return {each["source"] for each in caller.call("code_impact", target="checkout").get("mentions", [])}


def test_copies_of_private_files_and_shell_histories_are_not_searched(make_vault):
    private = (
        *("prod.env.bak", "secrets.yml~", "#secrets.yml#", "terraform.tfstate.backup", "id_rsa_old", ".npmrc.orig"),
        *("terraform.tfstate.1700000000.backup", "prod.tfvars.json", ".bash_history", ".dev.vars", ".my.cnf"),
    )
    public = "cart.py.bak", "order_history", "monkey.old"
    vault = make_vault(CODE | dict.fromkeys((*private, *public), "mysql -u checkout -psunflower99\n"))
    assert mentioning(vault) == set(public)


def test_a_file_that_is_not_indexed_is_searched_no_more_once_ignored_or_forgotten(make_vault):
    minified = "checkout();" * 3000
    files = {"a/x.xyz": "checkout", "a/x.js": minified, "b/x.xyz": "checkout", "b/x.js": minified}
    vault = make_vault(CODE | files, serve=True)
    assert mentioning(vault) == set(files)
    vault.write({".gitignore": "a/\n"})
    vault.run("erase", "forget", "b", "--yes")
    eventually(lambda: not mentioning(vault), 5)


def test_a_route_does_not_show_what_a_hidden_file_adds_to_its_path(make_vault):
    vault = make_vault(
        {
            "hr/paths.py": "OKAPI = '/okapi'\n",
            "hr/app.py": "from shop import lamps\napp.include_router(lamps.mounted, prefix='/zebra')\n",
            "shop/lamps.py": (
                "from hr.paths import OKAPI\nmounted = APIRouter()\nplain = APIRouter(prefix='/open')\n"
                "@mounted.get('/a')\n@plain.get(OKAPI + '/b')\n@plain.get('/c')\ndef show(): ...\n"
            ),
        }
    )

    def routes(caller):
        return {each["name"] for each in caller.call("code_impact", target="show")["entry_points"]}

    assert routes(vault) == {"GET /zebra/a", "GET /open/okapi/b", "GET /open/c"}
    agent = Agent(vault.listen(), vault.token(excluded_folders=["hr"]))
    assert routes(agent) == {"GET (name withheld)", "GET /open/c"}
    assert agent.call("code_find_symbol", name="GET /zebra/a") == []


def test_shared_acceptances_do_not_name_a_hidden_note(make_vault):
    vault = make_vault({}, history=True)
    repository = ScratchRepository(vault.folder)
    repository.commit({"shop/cart.py": "def checkout(user): ...\n", "hr/layoffs.md": "Call `checkout(user)`.\n"})
    repository.commit({"shop/cart.py": "def checkout(basket, tax): ...\n"})
    vault.catch_up()
    vault.call("drift_accept", shared=True)
    vault.catch_up()
    assert "hr/layoffs.md" in (vault.folder / ".muniment-accepted").read_text()
    assert mentioning(Agent(vault.listen(), vault.token(excluded_folders=["hr"]))) == set()


@pytest.mark.parametrize("hidden", ["hr/names.csv", "hr/secrets.yml"])
def test_a_message_is_hidden_with_a_file_that_is_not_indexed(make_vault, hidden):
    vault = make_vault({}, history=True, serve=True)
    repository = ScratchRepository(vault.folder)
    repository.commit(CODE)
    repository.commit({"shop/cart.py": "def checkout(user): ...\n", hidden: "a,b\n"}, "Edit\n\nLayoffs are due in May.")
    vault.catch_up()
    agent = Agent(vault.listen(), vault.token(excluded_folders=["hr"]))
    for tool, question in ("code_ask", "why are layoffs due"), ("code_explore", "checkout"):
        eventually(lambda: "in May" in vault.text(tool, question=question))  # noqa: B023
        answer = agent.do(lambda client: client.call_tool(tool, {"question": question}))  # noqa: B023
        assert "in May" not in answer.content[0].text


def test_the_subject_of_a_commit_that_touched_a_hidden_file_is_hidden_too(make_vault):
    vault = make_vault({}, history=True)
    repository = ScratchRepository(vault.folder)
    repository.commit({"shop/cart.py": "def checkout(user): ...\n", "hr/a.md": "A"}, "Start the layoffs")
    repository.commit({"docs/cart.md": "Call `checkout(user)`.\n"}, "Describe it")
    repository.commit({"shop/cart.py": "def checkout(user):\n    return 1\n"}, "Return one")
    repository.commit({"shop/cart.py": "def checkout(basket): ...\n", "hr/a.md": "B"}, "Plan the layoffs")
    vault.catch_up()
    agent = Agent(vault.listen(), vault.token(excluded_folders=["hr"]))
    asked = [
        ("code_history", {"target": "checkout"}),
        ("code_history", {"target": "shop/"}),
        ("code_impact", {"target": "checkout"}),
        ("code_explore", {"question": "checkout"}),
        ("drift_check", {}),
    ]
    for tool, arguments in asked:
        assert "layoffs" in vault.text(tool, **arguments), tool
        assert "layoffs" not in agent.do(lambda client: client.call_tool(tool, arguments)).content[0].text  # noqa: B023
    assert "Return one" in str(agent.call("code_history", target="checkout"))


def test_a_link_cannot_be_hidden_in_place_of_its_folder(make_vault):
    vault = make_vault({"people/hr/pay.py": "PAY = 1\n"})
    (vault.folder / "staff").symlink_to("people")
    for folder in "staff", "staff/hr":
        with pytest.raises(BadInput, match="symbolic link"):
            vault.token(excluded_folders=[folder])


def test_a_template_of_settings_is_masked_as_settings_are(make_vault):
    tags = ["admin_password = {{ vault_password }}", "reset = {% url 'reset' token=token %}"]
    vault = make_vault({"app.conf.j2": "\n".join(["password = correcthorse", "api_key = hT7kQ92xLm4Zp0vB", *tags])})
    lines = vault.call("browse_file", id="app.conf.j2")["lines"]
    assert lines == ["password = [masked]", "api_key = [masked]", *tags]
