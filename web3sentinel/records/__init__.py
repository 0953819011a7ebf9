"""What a run writes down: steps, timelines, findings."""
