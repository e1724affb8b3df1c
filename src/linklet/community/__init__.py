"""The box, panels, comments and moderation."""
