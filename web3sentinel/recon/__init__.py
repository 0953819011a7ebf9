"""Read a repo, with no model and without running any of it: pages, API, entities, contracts."""
