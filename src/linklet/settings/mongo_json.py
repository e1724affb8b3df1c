"""Translate a config.json, which has five keys of its own, into settings.

Such a file always implies MongoDB, `codes = "shortest"` and `split_urls`.
"""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import BeforeValidator, ConfigDict, Field, StrictStr, ValidationError

from linklet.base.errors import InvalidInput
from linklet.base.validation import Lifetime, Model
from linklet.settings.model import MAX_GENERATED_LENGTH


def _digits(value: object) -> object:
    return int(value) if isinstance(value, str) and value.isdecimal() else value


_Count = Annotated[int, Field(strict=True, ge=1), BeforeValidator(_digits)]


class _Config(Model):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True, str_strip_whitespace=True)

    url: StrictStr = Field("localhost", alias="mongoDB_URL", min_length=1)
    port: _Count | None = Field(None, alias="mongoDB_port", le=65535)
    database: StrictStr | None = Field(None, alias="mongoDB_database", pattern=r"^[\w-]{1,63}$")
    ttl: Lifetime | None = Field(None, alias="garbage_collector_TTL")
    key_size: _Count | None = Field(None, alias="encryption_key_size", le=MAX_GENERATED_LENGTH)


def settings_from_json(document: object) -> dict[str, object]:
    try:
        config = _Config.model_validate(document)
    except ValidationError as error:
        raise InvalidInput.from_validation(error, "key") from None
    values = {
        "store": _address(config),
        "codes": "shortest",
        "split_urls": True,
        "default_ttl": config.ttl,
        "gc_interval": config.ttl,
        "code_length": config.key_size,
    }
    return {name: value for name, value in values.items() if value is not None}


def _address(config: _Config) -> str:
    """Build the MongoDB address from a host name or a URL, adding the port where it is missing."""
    refusal = InvalidInput("mongoDB_URL: expected a host name, or a mongodb:// address.")
    try:
        url = urlsplit(config.url if "://" in config.url else f"mongodb://{config.url}")
    except ValueError:
        raise refusal from None
    credentials, at, hosts = url.netloc.rpartition("@")
    if url.scheme not in ("mongodb", "mongodb+srv") or not hosts:
        raise refusal
    if config.port and url.scheme == "mongodb":
        hosts = ",".join(
            host if ":" in host.rpartition("]")[2] else f"{host}:{config.port}"
            for host in hosts.split(",")
        )
    path = f"/{config.database}" if config.database else url.path
    return url._replace(netloc=credentials + at + hosts, path=path).geturl()
