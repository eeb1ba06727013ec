"""One score for an agent, from a benchmark on each of the suite's tasks. See docs/suite.md."""
