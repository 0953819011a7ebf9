"""A real window on the app, for a person to click in: `open` and `record`."""
