-- A hub has thousands of callers, and only a few notes: DOCUMENTS and DOCUMENTS_UNCERTAIN, then DOCUMENTED_BY.
CREATE INDEX ON edges (target) WHERE predicate IN (7, 8);
CREATE INDEX ON edges (source) WHERE predicate = 11;
