"""Answering a visit: the cache of links, restrictions and targeting."""
