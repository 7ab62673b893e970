"""Whether Gemini CLI trusts a folder. In one that it does not, it turns every server off, the user's own too."""

from contextlib import suppress
from pathlib import Path

from muniment.gateway.clients.catalog import Client, table_at
from muniment.gateway.clients.config_file import ConfigFile, UnusableConfig
from muniment.gateway.clients.machine import Machine


def trust_warning(client: Client, machine: Machine, folder: Path | None) -> str | None:
    """Trust is the user's to give, so it is never written here."""
    with suppress(UnusableConfig):  # The client itself reports a file that it cannot read.
        if client.trusted_folders and folder and not _is_trusted(client, machine, folder.resolve()):
            return f"{client.title} loads no server in {folder} until you trust that folder. Start it there, and agree."
    return None


def _is_trusted(client: Client, machine: Machine, folder: Path) -> bool:
    if (forced := machine.environment.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
        return forced == "true"
    settings = table_at(ConfigFile(machine.config_file(client)).document, ("security", "folderTrust")) or {}
    if settings.get("enabled") is False:
        return True
    file = machine.environment.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or machine.path(client.trusted_folders)
    rules = ConfigFile(Path(file)).document
    for rule in sorted(rules, key=len, reverse=True):  # The longest rule that covers the folder decides.
        covered = Path(rule).parent if rules[rule] == "TRUST_PARENT" else Path(rule)
        if folder.is_relative_to(covered.resolve()):
            return rules[rule] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False
