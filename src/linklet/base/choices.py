"""The allowed values of settings that stored records and the API use too."""

from typing import Literal

RegistrationMode = Literal["closed", "invite", "open"]


Analytics = Literal["full", "totals", "off"]


Mode = Literal["redirect", "panel"]
"""Where a visitor lands: at the destination, or in the panel above it."""
