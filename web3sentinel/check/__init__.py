"""The rules: functions of a recorded trace, with no browser."""
