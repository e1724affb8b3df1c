"""One change to many links."""
