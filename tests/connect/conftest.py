import copy
import json

import pytest

from tests.support.vaults import write_files


class Owner:
    """Somebody with an empty home folder and no programs, at a vault that is being served."""

    def __init__(self, vault, folder):
        self.vault = vault
        self.folder = folder
        self.home = copy.copy(vault.home)
        self.home.environment = {"MUNIMENT_HOME": str(vault.home.folder), "HOME": str(folder), "PATH": f"{folder}/bin"}

    def write(self, files):
        write_files(self.folder, files)

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def run(self, *words, **options):
        return self.home.run(*words, cwd=self.vault.folder, **options)

    def connect(self, *words):
        return json.loads(self.run("connect", *words, "--port", self.vault.port, "--json").stdout)

    def call(self, operation, **arguments):
        return self.vault.call(operation, environment=self.home.environment, **arguments)


@pytest.fixture
def owner(make_vault, tmp_path_factory):
    vault = make_vault({"app.py": "def rotate(): ...\n", "private/.keep": ""}, serve=True)
    vault.port = vault.listen()
    return Owner(vault, tmp_path_factory.mktemp("owner"))
