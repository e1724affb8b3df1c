"""Generated codes, aliases and QR codes."""
