"""Read what the owner wants to import, and report on it. All of it lands as proposals, so no key is needed."""

import os
import sys
import unicodedata
from pathlib import Path
from typing import Any, BinaryIO

from muniment.gateway.cli.connection import engine, own_settings
from muniment.gateway.cli.output import counted, say, say_json
from muniment.gateway.cli.owner.display import show_fields, visible
from muniment.gateway.cli.owner.session import confirm
from muniment.ingest.files.text import decode
from muniment.shared.errors import BadInput, Forbidden, NotFound

_MARKDOWN = (".md", ".markdown")


def import_update(source: BinaryIO, agent: str, dry_run: bool, is_confirmed: bool, as_json: bool) -> None:
    text = _read(source, own_settings().max_request_bytes)
    if text is None:
        raise BadInput("That is not text. Save the assistant's reply as a text file, and name that.")
    with engine() as client:
        result = client.call("memory_import_update", text=text, agent=agent, dry_run=True)
        if not (as_json and (dry_run or is_confirmed)):
            _preview(result)
        if not dry_run:
            if result["new"] and not is_confirmed:
                _take_the_terminal()
                confirm(f"Add {counted(result['new'], 'proposal')}?")
            result = client.call("memory_import_update", text=text, agent=agent)
    if as_json:
        return say_json(result)
    outcome = "Nothing was written." if dry_run else "Decide with `muniment memory review`."
    return say(f"{counted(result['new'], 'new proposal')}, {counted(result['duplicates'], 'duplicate')}. {outcome}")


def import_markdown(folder: Path, dry_run: bool, as_json: bool) -> None:
    files = _read_markdown(folder, own_settings().max_note_bytes)
    with engine() as client:
        report = client.call("memory_import_markdown", files=files, dry_run=dry_run)
    say_json(report) if as_json else _show_report(report)
    if report["is_refused"]:
        raise BadInput(f"Nothing was written. Fix the {counted(report['counts']['errors'], 'error')} and try again.")


def _read(source: BinaryIO, max_bytes: int) -> str | None:
    if len(data := source.read(max_bytes + 1)) > max_bytes:
        raise BadInput(f"{source.name} is over the limit of {max_bytes:,} bytes. Split it.")
    return decode(data)


def _read_markdown(start: Path, max_bytes: int) -> dict[str, str | None]:
    """Hidden folders and links are left alone."""
    found = [start] if start.is_file() else []
    for folder, subfolders, names in os.walk(start, onerror=None if found else _fail):
        subfolders[:] = [name for name in subfolders if not name.startswith(".") and name != "node_modules"]
        paths = (Path(folder, name) for name in names if name.lower().endswith(_MARKDOWN) and name[0] != ".")
        found += [path for path in paths if path.is_file() and not path.is_symlink()]
    if not found:
        raise NotFound(f"{start} holds no Markdown files. Name a folder that does, or one file.")
    files = {}
    for path in found:
        name = path.name if path == start else path.relative_to(start).as_posix()
        with path.open("rb") as stream:
            files[unicodedata.normalize("NFC", name)] = _read(stream, max_bytes)
    return files


def _fail(error: OSError) -> None:
    raise error


def _take_the_terminal() -> None:
    """The block may have come through a pipe, and then the answer must come from elsewhere."""
    if not sys.stdin.isatty():
        try:
            sys.stdin = Path("/dev/tty").open(encoding="utf-8")  # noqa: SIM115  (It lasts as long as the process.)
        except OSError:
            raise Forbidden("There is no terminal to confirm on. Check with --dry-run, then pass --yes.") from None


def _preview(result: Any) -> None:
    for number, preview in enumerate(result["entries"], 1):
        remark = "a duplicate" if preview["is_duplicate"] else "its subject changed since" * preview["is_stale"]
        say(f"Entry {number} from {result['actor']}" + f" ({remark})" * bool(remark))
        show_fields({name: value for name, value in preview["entry"].items() if value}, "  ")


def _show_report(report: Any) -> None:
    counts = report["counts"]
    for error in report["errors"]:
        if error["code"] != "DUPLICATE":
            say(visible(f"{error['file']}:{error['line']}  {error['code']}  {error['message']}"))
    for line in report["owner_lines"]:
        say(visible(f"Your line {line['block_id']}  {line['file']}:{line['line']}  {line['preview']}"))
    types = ", ".join(f"{count:,} {name}" for name, count in report["by_type"].items())
    found = counted(counts["new"], "new proposal") + (f" ({types})" if types else "")
    say(f"{counted(counts['files'], 'file')}: {found}, {counted(counts['duplicates'], 'duplicate')}.")
    if report["import_id"]:
        say(f"Approve them with `muniment memory import-approve {report['import_id']}`.")
    elif not report["is_refused"]:
        say("Nothing was written.")
