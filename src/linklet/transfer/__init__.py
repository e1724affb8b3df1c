"""Move a whole site from one place to another."""
