"""The settings, and where they come from."""

from linklet.settings.model import Settings
from linklet.settings.sources import ENV_PREFIX, default_file, load_settings, unknown_variables

__all__ = ["ENV_PREFIX", "Settings", "default_file", "load_settings", "unknown_variables"]
