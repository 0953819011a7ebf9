"""What a rule of your own is written with."""

from web3sentinel.verdict.rule import Recipe, Violation, rule
from web3sentinel.verdict.scene import Scene

__all__ = ["Recipe", "Scene", "Violation", "rule"]
