"""From a sighting to a failing test: replay, shrink, gate and promote."""
