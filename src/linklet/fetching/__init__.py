"""The server's own requests: page titles and checks for dead links."""
