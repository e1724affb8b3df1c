"""Pure rules and values. Nothing here does I/O."""
