"""Agents that run on a schedule, over several repos."""
