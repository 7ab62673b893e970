import pytest

from muniment.shared.routes import HOLE, fit, request_path, route_path


@pytest.mark.parametrize(
    "written",
    [
        "/lamps/{id}",
        "lamps/<int:id>",
        "/lamps/<id>",
        "/lamps/:id",
        r"/lamps/:id(\d+)",
        "/lamps/:id{[0-9]+}",
        "/lamps/{id:int}",
        "/lamps/{id:[0-9]{1,4}}",
        "/lamps/[id]",
        r"^lamps/(?P<id>\d+)$",
    ],
)
def test_every_spelling_of_a_parameter_is_one_path(written):
    assert str(route_path(written)) == "/lamps/{id}"
    assert fit(request_path("/lamps/3?full=1"), route_path(written)).is_whole
    assert fit(request_path("/lamps"), route_path(written)) is None


def best(url, *routes):
    return max((found, route) for route in routes if (found := fit(request_path(url), route_path(route))))[1]


def test_the_closest_route_wins():
    routes = "/lamps/new", "/lamps/<int:id>", "/lamps/<name>", "/lamps/<name>.svg", "/<path:rest>"
    assert [best(url, *routes) for url in ("/lamps/new", "/lamps/3", "/lamps/desk", "/lamps/a.svg", "/a/b/c")] == list(
        routes
    )


def test_a_value_that_is_not_known_is_no_word():
    assert best(f"/lamps/{HOLE}", "/lamps/new", "/lamps/:id") == "/lamps/:id"


def test_a_path_under_an_unknown_prefix_fits_only_in_part():
    assert not fit(request_path("/shop/lamps/3"), route_path("/lamps/:id")).is_whole
    assert not fit(request_path("/lamps/3"), route_path("/v1/lamps/:id")).is_whole


@pytest.mark.parametrize("url", ["https://api.stripe.com/v1/lamps", "lamps", "a / b", HOLE])
def test_what_is_not_a_request_to_the_vault_has_no_path(url):
    assert request_path(url) is None


@pytest.mark.parametrize("host", ["http://localhost:8000", "http://lamps:80", "https://example.com", HOLE])
def test_a_host_that_may_be_our_own_is_left_out(host):
    assert str(request_path(f"{host}/v1/lamps")) == "/v1/lamps"
