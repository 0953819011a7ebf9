"""Child processes that never outlive us, and the programs that we need."""
