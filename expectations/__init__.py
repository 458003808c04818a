"""The Great Expectations suites, and the gate that runs them before every build."""
