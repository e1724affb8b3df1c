"""Gather settings from flags, the environment and a file."""

import json
import os
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

from linklet.base.errors import InvalidInput
from linklet.settings.model import Settings
from linklet.settings.mongo_json import settings_from_json

ENV_PREFIX = "LINKLET_"
_DEFAULT_FILES = (Path("linklet.toml"), Path("/etc/linklet/linklet.toml"))


def load_settings(
    flags: Mapping[str, object], environment: Mapping[str, str], config: Path | None
) -> Settings:
    """A flag wins over LINKLET_<NAME>, which wins over the file."""
    config = config or default_file()
    values = _read_file(config) if config else {}
    for name in Settings.model_fields:
        value = environment.get(ENV_PREFIX + name.upper())
        # Compose files often pass on an unset variable as an empty one. No proxies is a choice.
        if value or (value == "" and name == "trusted_proxies"):
            values[name] = value
    return Settings.parse(values | {name: v for name, v in flags.items() if v is not None})


def default_file() -> Path | None:
    # `sudo -u` leaves a user in a folder that is closed to them, where Path.exists would raise.
    here, system = _DEFAULT_FILES
    if os.path.exists(here):  # noqa: PTH110
        return here
    return system if system.exists() else None


def unknown_variables(environment: Mapping[str, str]) -> list[str]:
    """Variables that look like a setting with a slip in its name."""
    known = [ENV_PREFIX + name.upper() for name in (*Settings.model_fields, "config")]
    # Kubernetes sets many that start with a service's name, so the others pass in silence.
    others = (name for name in environment if name.startswith(ENV_PREFIX) and name not in known)
    return [name for name in others if get_close_matches(name, known, cutoff=0.9)]


def _read_file(path: Path) -> dict[str, object]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix.lower() == ".json":
            if not text.strip():
                raise InvalidInput(f"{path} is empty.")
            return settings_from_json(json.loads(text))
        return tomllib.loads(text)
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise InvalidInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise InvalidInput(f"{path} is not valid JSON: {error}.{_unseen(text)}") from None
    except RecursionError:
        raise InvalidInput(f"{path} is nested too deeply to be a file of settings.") from None
    except tomllib.TOMLDecodeError as error:
        raise InvalidInput(f"{path} is not valid TOML: {error}.{_unseen(text)}") from None


def _unseen(text: str) -> str:
    """Text that was copied from a web page may look right and not be."""
    for number, line in enumerate(text.split("\n"), 1):
        if "\xa0" in line.partition("#")[0]:
            return f" Line {number} has a no-break space: type a plain one."
    return ""
