"""Wiring as the tools and commands show it."""

import pytest

from tests.support.boards import build, connect, edit, findings, with_git

SHOP = {
    "api/app.py": (
        "from fastapi import APIRouter\nrouter = APIRouter(prefix='/v1')\n\n"
        "@router.post('/lamps/{lamp_id}')\ndef dim(lamp_id): ...\n\n"
        "@router.get('/lamps/{lamp_id}')\ndef show(lamp_id): ...\n"
    ),
    "web/lamps.ts": "export const dim = (id: number) => fetch(`/v1/lamps/${id}`, { method: 'POST' })\n",
    "tests/test_own.py": "@app.get('/probe')\ndef probe(): ...\ndef test_probe(): ...\n",
}


@pytest.fixture(scope="module")
def shop(make_module_vault):
    return make_module_vault(SHOP)


@pytest.mark.parametrize(
    "route", ["POST /v1/lamps/{id}", "post /v1/lamps/:id", "POST http://localhost:8000/v1/lamps/3"]
)
def test_a_route_is_found_however_it_is_spelled(shop, route):
    assert [symbol["id"] for symbol in shop.call("code_find_symbol", name=route)] == ["sym://main/api/app.py#fn:dim"]


def test_the_list_of_routes_leaves_out_those_of_tests(shop):
    assert [(route["route"], route["line"]) for route in shop.call("routes_list")] == [
        ("GET /v1/lamps/{lamp_id}", 7),
        ("POST /v1/lamps/{lamp_id}", 4),
    ]
    assert [route["route"] for route in shop.call("routes_list", containing="probe", with_tests=True)] == ["GET /probe"]


def test_a_request_is_evidence_on_the_board(make_vault):
    vault = with_git(make_vault(SHOP))
    for name in "web", "api":
        build(vault, name, path=name)
    connect(vault, "web", "api", status="built")
    edit(vault, {"api/app.py": SHOP["api/app.py"].replace("/v1", "/v2")})
    assert [kind for kind, *_ in findings(vault, "drift")] == ["evidence_lost"]


def test_a_saved_route_reaches_the_requests_that_now_fit_it(make_vault):
    vault = make_vault(SHOP | {"web/fans.ts": "export const spin = () => fetch('/v1/fans/spin')\n"})
    vault.catch_up()
    vault.write({"api/app.py": SHOP["api/app.py"] + "\n@router.get('/fans/spin')\ndef spin_fan(): ...\n"})
    vault.catch_up()
    callers = vault.call("code_impact", target="spin_fan")["callers"]
    assert "sym://main/web/fans.ts#fn:spin" in [each["id"] for each in callers]
