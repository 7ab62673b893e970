"""The tool that reviews a change."""

from typing import Annotated

from msgspec import Meta

from muniment.engine.answers import require_at_most
from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, Endpoint, operation
from muniment.features.review.review import Review, review
from muniment.features.review.tests_to_run import TestsToRun, tests_to_run


class ReviewAgainst(Arguments):
    base: Annotated[str, Meta(min_length=1, description="A git revision. main... is where this branch left main.")] = (
        "HEAD"
    )
    depth: Annotated[int, Meta(ge=1, description="How many calls away to look for callers.")] = 2
    limit: Annotated[int, Meta(ge=0, description="List up to this many of each kind, to get a longer answer.")] = 0


@operation("code_review", endpoint=Endpoint.CODE, grant=Grant.READ)
def code_review(context: Context, arguments: ReviewAgainst) -> Review:
    """After editing, before committing: what the work tree changes, which uses that breaks, which callers it affects,
    which tests to run, and which docs and decisions to revisit."""
    return _review(context, arguments, is_sized=True)


@operation("review_report", grant=Grant.SETTINGS)
def review_report(context: Context, arguments: ReviewAgainst) -> Review:
    """Like `code_review`, but not cut to the size of a tool's answer."""
    return _review(context, arguments, is_sized=False)


class TestsAgainst(Arguments):
    base: Annotated[str, Meta(min_length=1)] = "HEAD"
    runner: str = ""
    folder: str = ""
    """The one from which paths count, if not the vault's."""
    unlikely: bool = False


@operation("review_tests", grant=Grant.SETTINGS)
def review_tests(context: Context, arguments: TestsAgainst) -> TestsToRun:
    """The tests that `code_review` lists, as the arguments that their runners take."""
    here = context.vault.folder / arguments.folder
    return tests_to_run(context, arguments.base, arguments.runner, here, arguments.unlikely)


def _review(context: Context, arguments: ReviewAgainst, is_sized: bool) -> Review:
    require_at_most("depth", arguments.depth, context.settings.max_depth)
    return review(context, arguments.base, arguments.depth, arguments.limit or None, is_sized)
