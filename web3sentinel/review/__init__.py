"""Reading diffs, and judging what they do to tests."""
