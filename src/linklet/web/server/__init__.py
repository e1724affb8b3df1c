"""The transport and the processes that run the site."""
