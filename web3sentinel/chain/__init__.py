"""Nodes: what may be asked of them, and what a tester can do on an anvil."""
