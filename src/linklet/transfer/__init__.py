"""Import and export links, and back up, check and copy a whole site."""
