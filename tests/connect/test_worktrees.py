import asyncio
import json
from contextlib import closing

from mcp import Client, StdioServerParameters

from tests.support.endpoints import embedding_endpoint, settings_for
from tests.support.memory import Owner
from tests.support.repositories import ScratchRepository
from tests.support.vaults import MUNIMENT, ScratchHome, ScratchVault, eventually, write_files

NOTES = {f"note{number}.md": f"# Note {number}\n\nRefunds take {number} days.\n" for number in range(3)}
CODE = {"shop.py": "def refund():\n    return 1\n"}


async def work(home, folder):
    """What an agent that is started in this folder sees, after it has proposed a scope of its own."""
    words = ["mcp", "--cwd", str(folder), "--allow-ui-control"]
    async with Client(StdioServerParameters(command=MUNIMENT, args=words, env=home.environment)) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content[0].text
            return json.loads(result.content[0].text)

        while not (index := (await call("code_impact", target="refund"))["index"])["ready"] or index.get("pending"):
            await asyncio.sleep(0.1)
        await call("create_proposed_scope", name=f"plan {folder.name}")
        return {
            "changed": [each["id"].rpartition(":")[2] for each in (await call("code_review"))["changed"]],
            "scopes": [scope["name"] for scope in (await call("get_map"))["scopes"]],
            "notes": [each["path"] for each in await call("aingle_sources", source_id="notes")],
            "facts": [item["text"] for item in (await call("get_summary"))["items"]],
        }


def test_three_agents_in_three_worktrees_share_notes_memory_and_vectors(tmp_path):
    write_files(tmp_path / "notes", NOTES)
    repository = ScratchRepository(tmp_path / "shop")
    folders = [tmp_path / "far/away/a", tmp_path / "shop/.worktrees/b", tmp_path / "c"]
    with embedding_endpoint() as endpoint:
        home = ScratchHome(tmp_path / "home", **settings_for(endpoint))
        with closing(ScratchVault(home, repository.folder, CODE)) as main:
            main.call("source_add", folder=str(tmp_path / "notes"), role="docs")
            assert '"../notes"' in (main.folder / "sources.json").read_text()
            repository.commit({})
            Owner(main.call).add("note.added", "user:ada", text="Prefers tabs")
            for folder in folders:
                repository.git("worktree", "add", folder)
                write_files(folder, {"new.py": f"def only_{folder.name}(): ...\n"})

            async def together():
                return await asyncio.gather(*(work(home, folder) for folder in folders))

            seen = asyncio.run(together())

    for folder, answers in zip(folders, seen, strict=True):
        assert (answers["changed"], answers["scopes"]) == ([f"only_{folder.name}"], [f"plan {folder.name}"])
        assert answers["notes"] == list(NOTES) and "Prefers tabs" in answers["facts"][0]
    assert sum("Refunds take" in text for text in endpoint.texts) == len(NOTES)
    assert len(endpoint.texts) == len(set(endpoint.texts))
    assert not (home.paths.cluster / "postmaster.pid").exists()


def test_only_a_real_worktree_inherits_and_only_while_the_consent_lasts(make_vault, home, tmp_path):
    write_files(tmp_path / "notes", NOTES)
    main = make_vault(CODE)
    repository = ScratchRepository(main.folder)
    repository.commit({})
    repository.git("worktree", "add", tmp_path / "real")
    main.call("source_add", folder=str(tmp_path / "notes"), role="docs")
    claim = {".git": (tmp_path / "real/.git").read_text()}

    with closing(ScratchVault(home, tmp_path / "real", {})) as real:
        assert (real.catch_up()["notes"], make_vault(claim).catch_up()["notes"]) == (len(NOTES), 0)
        real.write({"sources.json": '{"sources": [{"source_id": "notes", "path": "../elsewhere"}]}'})
        assert "outside every root" in real.call("why", path="../elsewhere/a.md")["reason"]
        real.write({"sources.json": None})
        main.call("source_remove", source_id="notes")
        assert real.catch_up()["notes"] == 0


def test_with_no_token_a_refusal_names_a_command_that_needs_none(make_vault):
    vault = make_vault(CODE)

    async def refusal():
        words = ["mcp", "--skip-vectors", "--cwd", str(vault.folder)]
        async with Client(StdioServerParameters(command=MUNIMENT, args=words, env=vault.home.environment)) as client:
            return (await client.call_tool("adopt_map", {})).content[0].text

    text = asyncio.run(refusal())
    assert text.startswith("This connection is read-only") and "`muniment connect --stdio --grant board`" in text


def test_what_the_main_checkout_has_forgotten_stays_out_of_its_worktrees(make_vault, own_home, tmp_path):
    write_files(tmp_path / "notes", NOTES)
    main = make_vault(CODE | {"pay.py": "def pay(): ...\n"}, home=own_home)
    repository = ScratchRepository(main.folder)
    repository.commit({})
    main.call("source_add", folder=str(tmp_path / "notes"), role="docs")
    main.catch_up()
    main.call("forget", path=str(tmp_path / "notes/note0.md"))
    repository.git("worktree", "add", tmp_path / "tree")

    with closing(ScratchVault(own_home, tmp_path / "tree", {}, serve=True)) as tree:
        tree.catch_up()
        assert set(tree.indexed_paths()) - {"sources.json"} == {"shop.py", "pay.py", "note1.md", "note2.md"}
        main.call("forget", path=str(main.folder / "pay.py"))
        eventually(lambda: "pay.py" not in tree.indexed_paths(), 10)
        main.call("forget_undo", path=str(main.folder / "pay.py"))
        eventually(lambda: "pay.py" in tree.indexed_paths(), 10)
