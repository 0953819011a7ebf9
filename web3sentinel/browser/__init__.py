"""The guarded browser context, and what is done and seen in it."""
