"""A signed record of the attempts on the way to a passing check."""
