"""Time Muniment through the doors that people use. docs/performance.md has the method and the figures."""
