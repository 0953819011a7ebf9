"""Explore an app with no model."""
