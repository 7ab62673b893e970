"""The two asking tools with no model, as under `--skip-vectors`."""

import json

import pytest

from muniment.shared.errors import BadInput, NotFound
from tests.support.agents import Agent

FILES = {
    "decisions/retries.md": (
        "---\nstatus: accepted\ntags: [ops/payments]\n---\n# Retries\n\n"
        "`retry_charge` waits nine seconds between attempts, as the payment queue stalls.\n"
    ),
    "drafts/retries.md": "---\nstatus: draft\n---\n# Faster retries\n\nPerhaps `retry_charge` could wait less.\n",
    "es/copias.md": "# Copias\n\nLas copias de seguridad se guardan cinco semanas en un almacén de Fráncfort.\n",
    "zh/钥匙.md": "# 办公室\n\n备用钥匙放在前台的抽屉里。\n",
    "ko/서버.md": "# 운영\n\n백업 서버는 부산에 있습니다.\n",
    "releases.md": "# Releases\n\n## One\n\nVersion 7.14.2 fixes LH-4172.\n\n## Two\n\nVersion 7.2.14 fixes LH-4127.\n",
    "deploy.yaml": "ingress:\n  proxy_buffer_size: 16k\n",
    "shop/billing.py": (
        "LIMIT = 3\n\n\ndef retry_charge(card):\n    return card\n\n\n"
        'class Invoice:\n    def total(self):\n        """Add the tax to the prices of all lines."""\n'
    ),
    "tests/test_billing.py": "from shop.billing import retry_charge\n\n\ndef test_it():\n    retry_charge(1)\n",
}


@pytest.fixture(scope="module")
def vault(make_module_vault):
    return make_module_vault(FILES)


def cited(answer):
    return [f"{passage['source']}:{passage['lines']}" for passage in answer["answer_context"]]


def ground(vault, question, **arguments):
    return vault.call("aingle_ground", question=question, **arguments)


@pytest.mark.parametrize(
    ("question", "citation"),
    [
        ("How many seconds does the retry wait when the payment queue stalls?", "decisions/retries.md:1-7"),
        ("¿Cuántas semanas se guarda la copia de seguridad?", "es/copias.md:1-3"),
        ("备用钥匙在哪里", "zh/钥匙.md:1-3"),
    ],
)
def test_a_question_is_grounded_in_its_passage_in_any_language(vault, question, citation):
    answer = ground(vault, question)
    assert (answer["groundedness"], cited(answer)[0]) == ("grounded", citation)


@pytest.mark.parametrize(
    ("question", "citation"),
    [
        ("what changed in 7.2.14?", "releases.md:7-9"),
        ("v7.14.2", "releases.md:1-5"),
        ('"LH-4172 (', "releases.md:1-5"),
        ("proxy_buffer_size", "deploy.yaml:1-2"),
        ("서버가 어디", "ko/서버.md:1-3"),
        ("almacen", "es/copias.md:1-3"),
    ],
)
def test_terms_are_found_whatever_surrounds_them(vault, question, citation):
    answer = ground(vault, question)
    assert answer["answerable"] and cited(answer)[0] == citation


@pytest.mark.parametrize(
    "question", ["Who painted the Sistine Chapel?", "¿Quién pintó el techo de la Capilla Sixtina?", "?!", "what is it"]
)
def test_an_unrelated_question_is_ungrounded(vault, question):
    answer = ground(vault, question)
    assert (answer["groundedness"], answer["answerable"]) == ("ungrounded", False)
    assert "do not answer" in answer["instruction"]


def test_gaps_name_what_the_evidence_lacks(vault):
    answer = ground(vault, "Does Stripe refund a payment in Fráncfort?")
    assert answer["groundedness"] != "grounded"
    assert 'Nothing searched mentions "Stripe", "refund".' in answer["gaps"]
    assert answer["index_stale"] and any("keyword only" in gap for gap in answer["gaps"])


def test_a_receipt_leads_to_the_action_of_the_file(vault):
    [passage] = ground(vault, "payment queue", k=0)["answer_context"]
    assert vault.call("aingle_dag_action", hash=passage["provenance_anchor"])["timestamp"] == passage["ingested_at"]


@pytest.mark.parametrize(
    ("filters", "sources"),
    [
        ({}, {"decisions/retries.md", "drafts/retries.md"}),
        ({"folder": "./drafts/"}, {"drafts/retries.md"}),
        ({"folder": "draft"}, set()),
        ({"tag": "#Ops"}, {"decisions/retries.md"}),
        ({"properties": {"Status": "DRAFT"}}, {"drafts/retries.md"}),
        ({"properties": {"status": "draft"}, "tag": "ops"}, set()),
    ],
)
def test_filters_narrow_the_search(vault, filters, sources):
    answer = ground(vault, "retries", **filters)
    assert {passage["source"] for passage in answer["answer_context"]} == sources
    assert sources or answer["gaps"][0] == "No indexed file passes the filters."


def test_code_comes_with_its_symbol_and_decisions_before_tests_and_notes(vault):
    answer = vault.call("code_ask", question="retry_charge")
    first, *others = answer["answer_context"]
    assert (answer["groundedness"], first["kind"], first["span"]) == ("grounded", "code", "4-5")
    assert first["symbol"].endswith("/shop/billing.py#fn:retry_charge")
    assert {decision["source"] for decision in first["decisions"]} == {"decisions/retries.md", "drafts/retries.md"}
    assert {passage["kind"] for passage in others} == {"code", "note"}


def test_code_is_found_by_what_it_does_and_a_constant_by_its_name(vault):
    for question, key in ("how is tax added to an invoice total", "#fn:Invoice.total"), ("LIMIT", ":LIMIT"):
        assert vault.call("code_ask", question=question)["answer_context"][0]["symbol"].endswith(key)


def test_a_name_that_nothing_defines_is_not_grounded(vault):
    answer = vault.call("code_ask", question="retry_invoice")
    assert answer["groundedness"] != "grounded"
    assert "No symbol found is named retry_invoice." in answer["gaps"]


def test_a_hidden_folder_looks_absent(vault):
    port, token = vault.listen(), vault.token(excluded_folders=["decisions"])
    answer = Agent(port, token, "/mcp").call("aingle_ground", question="payment queue stalls")
    code = Agent(port, token).call("code_ask", question="retry_charge")
    assert answer["answer_context"] == []
    assert 'Nothing searched mentions "payment", "queue", "stalls".' in answer["gaps"]
    assert "decisions/" not in json.dumps(code)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"question": " "}, BadInput),
        ({"question": "x" * 4001}, BadInput),
        ({"question": "x", "k": 51}, BadInput),
        ({"question": "x", "source_id": "elsewhere"}, NotFound),
    ],
)
def test_a_wrong_argument_is_refused(vault, arguments, error):
    with pytest.raises(error):
        vault.call("aingle_ground", **arguments)


def test_answers_follow_edits_and_keep_to_their_size(make_vault):
    vault = make_vault({"a.md": "The heron nests here.\n", "b.md": "The stork nests here.\n"})
    assert cited(ground(vault, "heron")) == ["a.md:1-1"]
    vault.write({"a.md": None, "b.md": "\nThe heron moved.\n", "long.md": ("egret " * 160 + "\n\n") * 60})
    vault.catch_up()
    assert (cited(ground(vault, "heron")), cited(ground(vault, "stork"))) == (["b.md:2-2"], [])
    text = vault.text("aingle_ground", question="egret", k=50)
    assert 20_000 < len(text.encode()) <= 24_000 and "of 50 passages fit" in text


def test_an_empty_vault_is_not_stale(make_vault):
    answer = ground(make_vault({}), "anything")
    assert (answer["groundedness"], answer["index_stale"]) == ("ungrounded", False)


def test_the_command_turns_to_code_when_the_notes_have_no_answer(vault):
    shown = vault.run("ask", "how is tax added to an invoice total", "-k", "1").stdout
    assert "shop/billing.py:9-10  fn:Invoice.total\n  │ def total(self):" in shown


def test_a_joint_answer_calls_a_word_unknown_only_if_neither_half_has_it(vault):
    answer = vault.call("ask", question="retry_charge stalls for a card of platinum")
    unknown = {gap for half in (answer, answer["also"]) for gap in half["gaps"] if gap.startswith("Nothing searched")}
    assert unknown == {'Nothing searched mentions "platinum".'}


def test_of_two_equal_matches_the_one_that_a_match_calls_comes_first(make_vault):
    helper = 'def work(text):\n    """Expand wildcards."""\n'
    caller = "from second import work\n\n\ndef main(wildcards):\n    return work(wildcards)\n"
    vault = make_vault({"first.py": helper, "second.py": helper, "main.py": caller})
    assert cited(vault.call("code_ask", question="where are wildcards expanded"))[0] == "second.py:1-2"


@pytest.mark.parametrize(
    ("user", "text", "module"),
    [
        ("shop/cart.py", "from .coupons import redeem\ndef redeem_coupons():\n    redeem()\n", "shop/coupons/a.py"),
        ("web/cart.ts", "import {\n  redeem,\n} from '../coupons.js'\nfunction redeem_coupons() {}\n", "coupons.ts"),
    ],
)
def test_code_that_only_uses_a_module_which_is_not_indexed_grounds_nothing_about_it(make_vault, user, text, module):
    vault = make_vault({user: text})
    answer = vault.call("code_ask", question="redeem_coupons")
    missing = f"{user} imports {module.removesuffix('/a.py').removesuffix('.ts')}, which is not indexed."
    assert answer["groundedness"] == "weak" and missing in answer["gaps"]
    vault.write({module: "LIMIT = 1\n"})
    vault.catch_up()
    answer = vault.call("code_ask", question="redeem_coupons", folder=user)
    assert answer["groundedness"] == "grounded" and missing not in answer["gaps"]


def test_a_superseded_decision_is_cited_with_a_warning(make_vault):
    vault = make_vault({"adr/1-queue.md": "---\nstatus: superseded\n---\n# Queue\n\nJobs go through RabbitMQ.\n"})
    assert "adr/1-queue.md is marked superseded, and may no longer hold." in ground(vault, "RabbitMQ jobs")["gaps"]


def test_the_warning_also_comes_when_only_the_successor_says_so(make_vault):
    successor = "# Streams\n\nSupersedes [the queue](1-queue.md).\n"
    vault = make_vault({"adr/1-queue.md": "# Queue\n\nJobs go through RabbitMQ.\n", "adr/2-streams.md": successor})
    assert "adr/1-queue.md is marked superseded, and may no longer hold." in ground(vault, "RabbitMQ jobs")["gaps"]


def test_tests_changelogs_and_vendored_code_come_last_unless_asked_for(make_vault):
    code = "def tune_harp():\n    return 1\n"
    files = {"z.py": code, "tests/a.py": code, "vendor/a.py": code, "CHANGELOG.md": "Harp: tune the harp, tune.\n"}
    vault = make_vault(files)
    assert cited(vault.call("code_ask", question="tune the harp"))[0] == "z.py:1-2"
    assert cited(vault.call("code_ask", question="tests that tune the harp"))[0] == "tests/a.py:1-2"
