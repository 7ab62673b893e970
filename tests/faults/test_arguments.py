"""Whatever a caller sends, an operation answers within its limit or refuses in one line."""

import random
from collections import Counter

import msgspec
import pytest

from muniment.engine.context import Grant
from muniment.gateway.operations import operations
from muniment.shared.errors import BadInput, MunimentError, Unavailable, VerificationError
from muniment.shared.settings import Settings
from tests.support.boards import connect, propose
from tests.support.fuzzing import ODD_NUMBERS, ODD_TEXTS, any_value, damaged
from tests.support.seeds import seeds

# One waits for a change, and the others redo the index or reach outside the vault.
SPARED = ("tab_watch", "vectors_rebuild", "vault_rebuild", "client_")
FUZZED = [name for name, it in operations().items() if it.grant is not Grant.OWNER and not name.startswith(SPARED)]
SENSIBLE = [
    *("web", "billing", "mail", "total", "billing/invoices.py", "docs/billing.md", "docs", "main", "HEAD", "money"),
    *("sym://main/billing/invoices.py#fn:total", "How is an invoice added up?", "note.added", "project:shop", "1"),
]


def value_for(rng, kind):
    """Mostly of the right type, so that it gets past the door."""
    inspect = msgspec.inspect
    match kind if rng.random() < 0.95 else None:
        case inspect.Metadata():
            return value_for(rng, kind.type)
        case inspect.UnionType():
            return value_for(rng, rng.choice(kind.types))
        case inspect.StrType():
            return rng.choice([*rng.sample(SENSIBLE, 3), rng.choice(ODD_TEXTS), damaged(rng, rng.choice(SENSIBLE))])
        case inspect.IntType() | inspect.FloatType():
            return rng.choice(ODD_NUMBERS)
        case inspect.BoolType():
            return rng.random() < 0.5
        case inspect.LiteralType():
            return rng.choice(kind.values)
        case inspect.CollectionType():
            return [value_for(rng, kind.item_type) for _ in range(rng.randint(0, 3))]
        case inspect.DictType():
            return {rng.choice(["text", "tags", *ODD_TEXTS[:20]]): value_for(rng, kind.value_type) for _ in range(2)}
        case inspect.StructType():
            return arguments_for(rng, kind)
    return any_value(rng)


def arguments_for(rng, struct):
    given = [field for field in struct.fields if field.required or rng.random() < 0.3]
    return {field.encode_name: value_for(rng, field.type) for field in given}


def outcome_of(vault, name, arguments):
    try:
        size = len(vault.text(name, **arguments).encode())
    except (Unavailable, VerificationError) as error:
        return "refused" if "no browser" in str(error) else f"fault: {error}"
    except MunimentError as error:
        return "refused" if "\n" not in str(error) and len(str(error)) < 1500 else "fault: the refusal is not one line"
    return "fault: too long" if operations()[name].endpoint and size > Settings().max_answer_bytes else "answered"


def fitting_arguments(rng, shop):
    """What chance would never hit upon, by the argument's name."""
    scope, other = (propose(shop, f"Scope {rng.random()}") for _ in range(2))
    link = connect(shop, scope, other)
    proposal = {"type": "note.added", "subject": "project:shop", "payload": {"text": "A note."}}
    event = shop.call("propose_event", **proposal, idempotency_key=scope)["event_id"]
    action = shop.call("aingle_dag_history", subject="docs/mail.md")[0]["hash"]
    return proposal | {
        "id": rng.choice([scope, link, event]),
        "from": other,
        "to": scope,
        "hash": action,
        "x": 1,
        "y": 2,
    }


def test_no_arguments_make_an_operation_fail(shop):
    outcomes, faults = Counter(), {}
    for seed in seeds(8, 200):
        rng = random.Random(seed)
        fitting = fitting_arguments(rng, shop)
        for name in rng.sample(FUZZED, len(FUZZED)):
            arguments = arguments_for(rng, msgspec.inspect.type_info(operations()[name].arguments))
            arguments |= {key: fitting[key] for key in arguments if key in fitting and rng.random() < 0.7}
            outcomes[outcome := outcome_of(shop, name, arguments)] += 1
            if outcome.startswith("fault"):
                faults[name, outcome] = repr(arguments)[:200]
    assert not faults, "\n".join(map(str, faults.items()))
    assert outcomes["answered"] > outcomes.total() / 4
    shop.catch_up()
    shop.call("verify")


def test_huge_lines_and_names_break_no_answer_s_limit(make_vault):
    long = "x" * 30_000
    note = f"---\ntitle: {long}\ntags: [{long}]\n---\n# Walrus {long}\n\nWalrus {long} `deep_dive()` [[{long}]]\n"
    code = f"def deep_dive(depth='{long}'):\n    'Walrus {long}'\n"
    vault = make_vault({"a.md": note, "a.py": code, "b.py": f"from a import *\ndef {long}(): deep_dive()\n"})
    assert [file["path"] for file in vault.catch_up()["skipped"]] == ["b.py"]
    asked = {
        "code_ask": {"question": "walrus", "k": 50},
        "code_impact": {"target": "deep_dive"},
        "aingle_vault_map": {},
    }
    assert {outcome_of(vault, name, arguments) for name, arguments in asked.items()} == {"answered"}


@pytest.mark.parametrize(
    ("tool", "arguments", "limit"),
    [
        ("aingle_ground", {"question": "x" * 4001}, "4,?000"),
        ("code_ask", {"question": "x" * 4001}, "4,?000"),
        ("aingle_ground", {"question": "x", "k": 51}, "50"),
        ("code_ask", {"question": "x", "k": 51}, "50"),
        ("code_impact", {"target": "total", "depth": 11}, "10"),
        ("code_review", {"depth": 11}, "10"),
        ("code_find_symbol", {"name": "x" * 2**20}, "1,048,576"),
    ],
)
def test_a_stated_limit_is_refused_by_its_figure(shop, tool, arguments, limit):
    with pytest.raises(BadInput, match=limit):
        shop.call(tool, **arguments)
