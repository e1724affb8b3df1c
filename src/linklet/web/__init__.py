"""The HTTP side: the redirect path, the API and the pages."""
