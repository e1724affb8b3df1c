"""Checking the rules, variants, templates and forwarding that a link is given."""
