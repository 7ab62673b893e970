import pytest

from muniment.ingest.notes.outliner import outline_note
from muniment.ingest.notes.work_notes import is_work_note

WORK = [
    ("docs/plans/fees.md", "# Fees"),
    (".kiro/specs/fees/design.md", "# Fees"),
    ("specs/001-fees/quickstart.md", "# Fees"),
    ("docs/FEE_REFACTORING_PLAN.md", ""),
    ("docs/fees.md", "# Audit: fees"),
    ("docs/pr-752.md", ""),
    ("docs/fees.md", "# Fees\n\n**Date:** 2026-02-19"),
    ("docs/fees.md", "# Fees\n\n> **Status**: In progress"),
    ("docs/fees.md", "---\nstatus: Done\n---\n# Fees"),
    ("docs/fees.md", "# Fees\n## 3. Acceptance criteria"),
    ("docs/fees.md", "# Fees\n## Root cause\n## Phase 1"),
    ("docs/fee-review.md", "# Fees\n## Executive summary"),
]
MANUAL = [
    ("docs/tasks.md", "# Tasks\n## Summary"),
    ("docs/tasks/retrying.md", "# Retrying"),
    ("docs/progress.md", "# Progress bars"),
    ("docs/fees.md", "---\ndate: 2026-02-19\n---\n# Fees\n\nLast updated: 2026-03-01"),
    ("docs/fees.md", "# Fees\n\n**Status:** Stable"),
    ("README.md", "# Desk\n- [x] a\n- [x] b\n- [x] c\n## Non-goals\n## Implementation plan"),
]


@pytest.mark.parametrize(("path", "text"), WORK + MANUAL)
def test_a_note_of_work_is_told_from_a_page_of_the_manual(path, text):
    assert is_work_note(path, outline_note(text, "markdown")[1].note) == ((path, text) in WORK)
