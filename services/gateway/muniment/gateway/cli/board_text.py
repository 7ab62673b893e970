"""The board's answers as text for a terminal."""

from collections import defaultdict
from typing import Any

import msgspec

from muniment.gateway.cli.output import counted
from muniment.shared.terminal import one_line


def value_of(text: str) -> Any:
    """JSON where it is that, and otherwise the text itself."""
    try:
        return msgspec.json.decode(text, type=str | int | float | bool | None)
    except ValueError:
        return text


def of_map(whole: Any) -> str:
    if not whole["scopes"] and not whole["errors"]:
        return "The board is empty. Draft a map with `muniment board suggest --adopt`."
    names = {scope["id"]: scope["name"] for scope in whole["scopes"]}
    scopes = [
        f"{indent}{scope['name']}  {scope['path'] or '(no folder)'}  [{scope['id']}]{_state(scope)}"
        for indent, scope in _as_tree(whole["scopes"], "id")
    ]
    connections = [
        f"{names.get(each['from'], each['from'])} → {names.get(each['to'], each['to'])}  "
        f"{each['label'] or each['template']}  [{each['id']}]{_state(each)}"
        for each in whole["connections"]
    ]
    findings = of_findings(whole, "errors", "drift", "pending", "notes", "uninstructed")
    tolerated = [
        f"{names.get(each['from'], each['from'])} → {names.get(each['to'], each['to'])}" for each in whole["tolerated"]
    ]
    gaps = _section("In no scope", [each["path"] for each in whole["uncovered"]]), _section("Tolerated", tolerated)
    return "\n\n".join(
        filter(None, [_section("Scopes", scopes), _section("Connections", connections), *gaps, findings])
    )


def of_findings(whole: Any, *lists: str) -> str:
    sections = []
    for name in lists:
        lines = []
        for finding in whole[name]:
            lines += [f"{finding['kind']}: {finding['detail']}", *(f"  {path}" for path in finding["paths"])]
            lines.append(f"  Next: {finding['next_step']}")
        sections.append(_section(name.capitalize(), lines))
    return "\n\n".join(filter(None, sections))


def all_clear(whole: Any) -> str:
    totals = whole["totals"]
    if not totals["scopes"]:
        return "The board is empty, so there is nothing to check."
    scopes, connections = counted(totals["scopes"], "scope"), counted(totals["connections"], "connection")
    gaps = f" In no scope: {counted(totals['uncovered_files'], 'file')}." if totals["uncovered_files"] else ""
    gaps += f" Tolerated dependencies: {totals['tolerated']}." if totals["tolerated"] else ""
    return f"The code matches the board: {scopes}, {connections}.{gaps}"


def of_suggestion(draft: Any) -> str:
    scopes = [
        f"{indent}{scope['name']}  {scope['path']}  {counted(scope['files'], 'file')}  {scope['description']}"
        for indent, scope in _as_tree(draft["scopes"], "path")
    ]
    connections = [f"{each['from']} → {each['to']}  {counted(each['files'], 'file')}" for each in draft["connections"]]
    sections = [
        _section("Scopes", scopes),
        _section("Connections", connections),
        _section("Left out", draft["uncovered"]),
    ]
    return "\n\n".join(filter(None, sections)) or "There is no code to draft a map from."


def of_agreement(result: Any) -> str:
    absorbed, files = set(result["absorbed"]), counted(result["totals"]["files"], "file")
    lines = [f"{path}{'  (uninstructed)' if path in absorbed else ''}" for path in result["files"]]
    left_out = [f"{file['path']}: {file['reason']}" for file in result["left_out"]]
    outcome = f"Committed {files} as {result['commit']}." if result["commit"] else "Nothing was committed."
    return "\n\n".join(filter(None, [_section("Files", lines), _section("Left out", left_out), outcome]))


def _as_tree(scopes: list[Any], key: str) -> list[tuple[str, Any]]:
    """Each scope after its parent, with its indentation."""
    listed, children = {scope[key] for scope in scopes}, defaultdict(list)
    for scope in reversed(scopes):
        children[scope["parent"] if scope["parent"] in listed else None].append(scope)
    ordered, stack = [], [("", scope) for scope in children[None]]
    while stack:
        indent, scope = stack.pop()
        ordered.append((indent, scope))
        stack += [(f"{indent}  ", child) for child in children[scope[key]]]
    return ordered


def _state(item: Any) -> str:
    return ("  proposed" if item["status"] == "proposed" else "") + ("  building" if item["building"] else "")


def _section(heading: str, lines: list[str]) -> str:
    return "\n".join([heading, *(f"  {one_line(line)}" for line in lines)]) if lines else ""
