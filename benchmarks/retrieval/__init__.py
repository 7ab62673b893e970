"""Measure ranking and verdicts on labelled questions, and fit the verdicts."""
