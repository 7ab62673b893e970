"""One folder for each language, found by discovery. docs/adding-a-language.md says what a folder holds."""
