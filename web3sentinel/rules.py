"""What a rule of your own is written with."""

from web3sentinel.check.rule import Recipe, Violation, rule
from web3sentinel.check.scene import Scene

__all__ = ["Recipe", "Scene", "Violation", "rule"]
