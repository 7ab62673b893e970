"""The jobs that features give to workers. A worker loads them when it meets the first."""

from muniment.ingest.jobs import Task


def load_tasks() -> list[type[Task]]:
    from muniment.features.browse.jobs import ColourLines, ReadLines, RenderNote
    from muniment.features.drift.jobs import ChangedLookups, CheckStatements, FindReferences
    from muniment.features.drift.routes import FindLostRoutes
    from muniment.features.history.jobs import BlobJob, HistoryJob, ListingJob
    from muniment.features.library.jobs import KeywordJob
    from muniment.features.mentions.reading import ReadWords
    from muniment.features.review.jobs import BreakageJob

    return [
        KeywordJob,
        ReadWords,
        HistoryJob,
        BlobJob,
        ListingJob,
        FindReferences,
        ChangedLookups,
        CheckStatements,
        FindLostRoutes,
        BreakageJob,
        ReadLines,
        ColourLines,
        RenderNote,
    ]
