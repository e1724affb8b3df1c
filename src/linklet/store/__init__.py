"""Storage. `protocols` says what a store does; each sub-package does it, and holds all queries."""
