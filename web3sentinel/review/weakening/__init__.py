"""The rules that find removed and weakened tests."""
