"""Events that are sent to other programs."""
