"""A model tests the app: it plans flows, and works through them with our steps as its only tools."""
