"""Rules, verification, the gate and promotion."""
