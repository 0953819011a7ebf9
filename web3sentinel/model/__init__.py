"""The one model client: settings, budget, retries, schema validation, redaction and reason codes."""
