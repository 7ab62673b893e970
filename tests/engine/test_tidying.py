from muniment.features.vaults.tidying import DROPPED_AT_ONCE, VERSIONS_KEPT


def test_a_much_saved_file_keeps_only_its_recent_passages(make_vault, own_home):
    def text(number):
        return f"# Draft\n\nThe answer is number{number}.\n"

    vault = make_vault({"draft.md": "", "twin.md": text(0)}, home=own_home, serve=True)
    saves = VERSIONS_KEPT + DROPPED_AT_ONCE + 5
    for number in range(saves):
        (vault.folder / "draft.tmp").write_text(text(number))
        (vault.folder / "draft.tmp").replace(vault.folder / "draft.md")
        vault.catch_up()
    with vault.store() as store:
        assert store.schema.value("SELECT count(*) FROM readings") <= saves - DROPPED_AT_ONCE + 2
        assert store.schema.value("SELECT count(*) FROM files JOIN readings ON readings.id = reading") == 2
    vault.run("verify")
