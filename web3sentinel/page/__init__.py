"""A screen as data: its controls, forms and figures."""
