"""Drift findings as SARIF 2.1.0, which code hosts show beside the lines of a pull request."""

from typing import Any
from urllib.parse import quote

from blake3 import blake3

from muniment.shared.version import VERSION

_RULES = {
    "Missing": "A note names code that is gone.",
    "Stale": "A symbol changed after the section that documents it.",
}
_LEVELS = {"signature": "warning", "body": "note"}


def explain(finding: Any) -> str:
    parts = [finding["detail"]]
    if suggestion := finding.get("suggestion"):
        parts.append(f"It is probably {suggestion} now.")
    if time := finding["culprit_time"]:
        commit = f"{finding['commit'][:8]} {finding.get('subject', '')}" if "commit" in finding else "not committed"
        parts.append(f"({time[:10]}, {commit})")
    if finding["kind"] == "Stale" and (basis := finding.get("note_dated_by")) != "git":
        parts.append(f"The note is dated {finding['note_time'][:10]} ({basis}).")
    return " ".join(parts)


def as_sarif(report: Any) -> dict[str, Any]:
    rules = [{"id": kind, "shortDescription": {"text": text}} for kind, text in _RULES.items()]
    notifications = [{"level": "warning", "message": {"text": limit}} for limit in report["limits"]]
    run = {
        "tool": {"driver": {"name": "Muniment", "version": VERSION, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [_result(finding) for finding in report["findings"]],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(finding: Any) -> dict[str, Any]:
    start, _, end = finding["lines"].partition("-")
    location = {
        "artifactLocation": {"uri": quote(finding["source"], safe="/:")},
        "region": {"startLine": int(start), "endLine": int(end)},
    }
    # In a message, brackets would make a link.
    text = f"{finding['name']}: {explain(finding)}".replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    identity = "\n".join(finding[field] for field in ("kind", "source", "name"))
    return {
        "ruleId": finding["kind"],
        "level": _LEVELS.get(finding["change"], "error"),
        "message": {"text": text},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"muniment/v1": blake3(identity.encode()).hexdigest(16)},
    }
