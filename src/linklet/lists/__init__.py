"""Ordered lists of links."""
