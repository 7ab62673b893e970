import compileall
from contextlib import ExitStack, closing

import pytest

import muniment.gateway.operations  # noqa: F401 - Some tests call the registry without a door.

pytest.register_assert_rewrite("tests.support")

from tests.support.vaults import ScratchHome, ScratchVault  # noqa: E402

# These are slow, and need programs from npm. They run when their folder is named, as `.ci/real-clients` does.
collect_ignore = ["real_clients"]
_SLOWEST_FOLDERS = {"custody", "embed", "engine", "faults", "manual", "search", "web"}


def pytest_configure(config):
    """Tests start hundreds of processes. Where Python may write no bytecode, each would compile the product anew."""
    if not hasattr(config, "workerinput"):
        for folder in "services", "shared":
            compileall.compile_dir(config.rootpath / folder, quiet=2)


def pytest_collection_modifyitems(config, items):
    """Slow tests run when a path or a mark is named. Long files go first, so that all processes end together."""
    if config.args_source is not config.ArgsSource.ARGS and not (config.option.markexpr or config.option.keyword):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
    items.sort(key=lambda item: item.path.parent.name not in _SLOWEST_FOLDERS)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test that lacks a program or a right to run.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """A `skipif` mark says which platforms a test is for. Any other skip means that the machine lacks something."""
    report = yield
    is_skip = call.excinfo and call.excinfo.errisinstance(pytest.skip.Exception)
    if is_skip and item.config.getoption("--no-skips") and not _is_for_another_platform(item):
        report.outcome, report.longrepr = "failed", f"This must run here, and was skipped: {call.excinfo.value}"
    return report


def _is_for_another_platform(item):
    return any(any(mark.args) for mark in item.iter_markers("skipif"))


@pytest.fixture(scope="session", autouse=True)
def blank_home(tmp_path_factory):
    ScratchHome.blank_home = tmp_path_factory.mktemp("blank")


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """One home for a whole test run, whose engine stays up."""
    home = ScratchHome(tmp_path_factory.mktemp("home"), debug=True)
    with home.connect():
        yield home


@pytest.fixture
def own_home(tmp_path_factory):
    """A home for a test that changes what vaults share, or that needs the engine to start and stop."""
    return ScratchHome(tmp_path_factory.mktemp("home"), debug=True)


def _vault_maker(shared_home, tmp_path_factory):
    with ExitStack() as held:

        def make(files, home=shared_home, **use):
            vault = held.enter_context(closing(ScratchVault(home, tmp_path_factory.mktemp("vault"), files, **use)))
            vault.catch_up()
            return vault

        yield make


@pytest.fixture
def make_vault(home, tmp_path_factory):
    """`make_vault({"a.py": "..."})` gives an indexed vault."""
    yield from _vault_maker(home, tmp_path_factory)


@pytest.fixture(scope="module")
def make_module_vault(home, tmp_path_factory):
    """The same, for a vault that a module's tests share."""
    yield from _vault_maker(home, tmp_path_factory)
