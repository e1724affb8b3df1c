"""`make bench`. Every figure is a ratio to a baseline from the same run: docs/performance.md."""
