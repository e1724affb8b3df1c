"""Users, credentials, rate limits, and who may do what."""
