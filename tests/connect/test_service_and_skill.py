import plistlib
import re
import sys

import pytest

from muniment.gateway.cli.login_service import LoginService
from muniment.gateway.clients.machine import Machine
from muniment.gateway.operations import operations
from tests.support.vaults import MUNIMENT

UNIT = ".config/systemd/user/muniment.service"
with_systemd = pytest.mark.skipif(sys.platform == "darwin", reason="A Mac uses launchd.")


def stand_in(owner, program, exit_code=0):
    owner.write({f"bin/{program}": f'#!/bin/sh\necho "$*" >> "$HOME/calls"\necho no bus >&2\nexit {exit_code}\n'})
    (owner.folder / "bin" / program).chmod(0o700)


@with_systemd
def test_a_systemd_unit_is_started_and_removed(owner):
    stand_in(owner, "systemctl")
    owner.run("service", "install", "--port", 4000)
    assert f'ExecStart="{MUNIMENT}" "up" "{owner.vault.folder}" "--port" "4000"\n' in owner.read(UNIT)
    assert f'Environment="MUNIMENT_HOME={owner.home.folder}"\n' in owner.read(UNIT)
    owner.run("service", "uninstall")
    assert [line.split()[1] for line in owner.read("calls").splitlines()] == [
        "daemon-reload",
        "enable",
        "restart",
        "disable",
    ]
    assert not (owner.folder / UNIT).exists()


@with_systemd
def test_a_service_that_cannot_start_says_why_and_leaves_no_file(owner):
    assert "has no systemctl" in owner.run("service", "install", check=False).stderr
    stand_in(owner, "systemctl", exit_code=1)
    assert "no bus" in owner.run("service", "install", check=False).stderr
    assert not (owner.folder / UNIT).exists()


def test_a_folders_name_stays_one_word_of_the_unit():
    unit = LoginService(Machine({}, "linux")).describe(["/m", '/a "b" %h $X\nUser=x'], {}).decode()
    assert 'ExecStart="/m" "/a \\"b\\" %%h $$X\\nUser=x"\n' in unit


def test_a_launchd_agent_is_loaded_and_removed(owner):
    stand_in(owner, "launchctl")
    service = LoginService(Machine(owner.home.environment, "darwin"))
    file = service.install(service.describe(["/m", "up", "/a & b"], {}))
    assert plistlib.loads(file.read_bytes())["ProgramArguments"] == ["/m", "up", "/a & b"]
    service.uninstall()
    assert [line.split()[0] for line in owner.read("calls").splitlines()] == ["bootout", "bootstrap", "bootout"]
    assert not file.exists()


def test_the_skill_is_installed_on_request_and_an_edited_copy_is_kept(owner):
    owner.write({".claude/settings.json": "{}"})
    owner.run("skill", "install")
    copies = [f"{folder}/skills/muniment/SKILL.md" for folder in (".agents", ".claude")]
    assert {owner.read(copy) for copy in copies} == {owner.run("skill", "show").stdout}
    owner.write({copies[0]: "mine"})
    assert "--force" in owner.run("skill", "install", check=False).stderr and owner.read(copies[0]) == "mine"
    owner.run("skill", "uninstall", "--force")
    assert not list(owner.folder.rglob("SKILL.md"))


def test_the_skill_names_only_real_tools(owner):
    named = re.findall(
        r"`((?:aingle|code|get|set|create|drift|commit|propose)_\w+)`", owner.run("skill", "show").stdout
    )
    assert len(named) > 15 and all(operations()[name].endpoint for name in named)
