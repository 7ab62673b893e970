"""One folder for each language, found by discovery. docs/languages.md says what a folder holds."""
