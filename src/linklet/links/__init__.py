"""Creating, finding, editing and deleting links."""
