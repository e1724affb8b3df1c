"""The text box, info panels, comments and moderation."""
