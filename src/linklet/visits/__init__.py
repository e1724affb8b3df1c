"""Counting visits: a redirect appends to the spool, and the aggregator later adds it to the store.

Visits are stored by stats key, which is a link's id or a negative number for a group of links.
"""
