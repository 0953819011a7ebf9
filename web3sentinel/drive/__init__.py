"""All that touches Playwright: contexts, tabs, steps and checkpoints."""
