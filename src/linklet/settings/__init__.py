"""The settings, and where they come from."""

from linklet.settings.model import Settings
from linklet.settings.sources import ENV_PREFIX, load_settings, unknown_variables

__all__ = ["ENV_PREFIX", "Settings", "load_settings", "unknown_variables"]
