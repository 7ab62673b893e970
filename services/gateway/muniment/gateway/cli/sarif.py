"""Drift findings in words, and as SARIF 2.1.0 with the fields that GitHub's code scanning requires."""

from collections import Counter
from typing import Any
from urllib.parse import quote

from blake3 import blake3

from muniment.shared.version import VERSION

_RULES = {
    "Missing": (
        "A note names code that is gone.",
        "Update the note. `muniment drift --fix` follows renames and moves.",
    ),
    "Stale": ("Code has changed under what a note states.", "Read the note against the code, and edit its section."),
}
_LEVELS = {"signature": "warning", "body": "note"}


def cause_of(finding: Any) -> str:
    if "commit" in finding:
        return f"{finding['commit'][:8]} {finding['culprit_time'][:10]} {finding.get('subject', '')}".rstrip()
    return "Not committed" if finding["culprit_time"] else "Not found in history"


def explain(finding: Any) -> str:
    parts = [finding["detail"]]
    if suggestion := finding.get("suggestion"):
        parts.append(f"It is probably {suggestion} now.")
    if finding["kind"] == "Stale" and (basis := finding.get("note_dated_by")) != "git":
        parts.append(f"The note is dated {finding['note_time'][:10]} ({basis}).")
    return " ".join(parts)


def as_sarif(report: Any) -> dict[str, Any]:
    rules = [
        {"id": kind, "shortDescription": {"text": text}, "fullDescription": {"text": text}, "help": {"text": advice}}
        for kind, (text, advice) in _RULES.items()
    ]
    notifications = [{"level": "warning", "message": {"text": limit}} for limit in report["limits"]]
    repeats: Counter[str] = Counter()
    run = {
        "tool": {"driver": {"name": "Muniment", "version": VERSION, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [_result(finding, repeats) for finding in report["findings"]],
        "properties": report["totals"],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(finding: Any, repeats: Counter[str]) -> dict[str, Any]:
    path = finding.get("file", finding["source"])
    # An approved decision is no file, so its finding stands at the top of the code's.
    line = int(finding["lines"].partition("-")[0]) if "://" not in finding["source"] else 1
    location = {"artifactLocation": {"uri": quote(path)}, "region": {"startLine": line, "endLine": line}}
    sides = [f"{label.title()}: {finding[label]}" for label in ("was", "now") if finding.get(label)]
    text = "\n".join(
        [
            f"{finding['name']}: {explain(finding)} ({cause_of(finding)})",
            *sides,
            f"To let it stand: {finding['accept']} --shared",
        ]
    )
    # GitHub follows an alert by this one fingerprint, which must outlast edits elsewhere in the note.
    identity = blake3("\n".join([finding["kind"], path, finding["name"]]).encode()).hexdigest(8)
    repeats[identity] += 1
    return {
        "ruleId": finding["kind"],
        "level": _LEVELS.get(finding["change"], "error"),
        # In a message, brackets would make a link.
        "message": {"text": text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"primaryLocationLineHash": f"{identity}:{repeats[identity]}"},
    }
