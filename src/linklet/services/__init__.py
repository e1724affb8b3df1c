"""Every rule that needs the store."""
