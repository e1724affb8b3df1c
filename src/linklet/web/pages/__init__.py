"""Pages, rendered on the server. They all work without JavaScript."""
