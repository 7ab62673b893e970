"""Scripts with no suffix, whose `#!` line names their language."""

import pytest

from muniment.ingest.code.catalog import script_reader_for
from tests.support.repositories import ScratchRepository
from tests.support.vaults import eventually

FILES = {
    "shop/__init__.py": "def main(): ...\n",
    "bin/shop": "#!/usr/bin/env python3\nfrom shop import main\n\ndef start():\n    main()\n",
    "bin/other": "#!/usr/bin/python3.12\ndef main(): ...\n",
    "bin/common": "#!/bin/sh\nfail() { exit 1; }\n",
    "bin/deploy": '#!/bin/bash\n. "$(dirname "$0")/common"\ndeploy() { fail; }\n',
    "LICENSE": "All rights reversed.\n",
    "bin/tool": b"\x7fELF\0\0",
}


@pytest.mark.parametrize(
    ("opening", "reader"),
    [
        (b"#! /bin/sh -e\r\n", "shell"),
        (b"\xef\xbb\xbf#!/usr/bin/env -S NO_COLOR=1 node --harmony\n", "javascript"),
        (b"#!/usr/bin/env -S uv run --script\n", "python"),
        (b"#!/usr/bin/awk -f\n# python\n", None),
        (b"# python\n", None),
        (b"", None),
    ],
)
def test_the_first_line_names_the_language(opening, reader):
    assert script_reader_for(opening) == reader


def callers(vault, target):
    return [caller["id"].rpartition(":")[2] for caller in vault.call("code_impact", target=target)["callers"]]


def test_a_script_is_linked_and_watched_and_other_files_are_passed_over(make_vault):
    vault = make_vault(FILES, serve=True)
    assert vault.catch_up()["skipped"] == [] and not {"LICENSE", "bin/tool"} & set(vault.indexed_paths())
    assert "start" in callers(vault, "sym://main/shop/__init__.py#fn:main") and callers(vault, "fail") == ["deploy"]
    vault.write({"bin/other": "No longer a script.\n", "LICENSE": "#!/bin/sh\n"})
    eventually(lambda: {"LICENSE", "bin/other"} & set(vault.indexed_paths()) == {"LICENSE"})


def test_a_script_has_a_history_and_is_reviewed(make_vault):
    vault = make_vault({}, history=True)
    repository = ScratchRepository(vault.folder)
    repository.commit(FILES)
    repository.commit({"bin/common": "#!/bin/sh\nfail() { exit 2; }\n"})
    vault.catch_up()
    assert (vault.call("code_history", target="fail")["total"], vault.call("code_review")["changed"]) == (2, [])
    vault.write({"bin/common": "#!/bin/sh\n"})
    vault.catch_up()
    assert [broken["source"] for broken in vault.call("code_review")["broken"]] == ["bin/deploy"]
