"""Counting: a visit is appended to the spool, and folded into the store off the request path."""
