"""A run's result for people and for CI: HTML, terminal, Markdown, JUnit and SARIF."""
