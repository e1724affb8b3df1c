"""Every setting, with its one-line description."""

import re
import tomllib
from collections.abc import Mapping
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Literal, Self

import platformdirs
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from linklet.core.address import SiteAddress
from linklet.core.destination import FORBIDDEN_SCHEMES
from linklet.core.errors import InvalidInput, quoted

ENV_PREFIX = "LINKLET_"
_DEFAULT_FILES = (Path("linklet.toml"), Path("/etc/linklet/linklet.toml"))
_LOOPBACK = ("127.0.0.0/8", "::1")


def _comma_separated(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _app_scheme(text: str) -> str:
    scheme = text.lower().removesuffix("//").removesuffix(":")
    if scheme in FORBIDDEN_SCHEMES:
        raise ValueError(f"{quoted(scheme)} can never be allowed")
    if not re.fullmatch(r"[a-z][a-z0-9+.-]*", scheme):
        raise ValueError(f"{quoted(text)} is not a URL scheme")
    return scheme


_Listed = BeforeValidator(_comma_separated)
_Network = Annotated[str, AfterValidator(lambda text: str(ip_network(text, strict=False)))]


class Settings(BaseModel):
    # Inputs are hidden in errors because `store` may hold a password.
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    data_dir: Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())] = Field(
        default_factory=lambda: platformdirs.user_data_path("linklet"),
        description="The folder for the SQLite database and the visit spool.",
    )
    store: str = Field("sqlite", description="Where links are kept.", repr=False)
    base_url: Annotated[str, AfterValidator(lambda url: SiteAddress(url).url)] = Field(
        "http://localhost:8000", description="What short links start with. It may have a path."
    )
    host: str = Field("127.0.0.1", description="The address that `serve` listens on.")
    port: int = Field(8000, ge=1, le=65535, description="The port that `serve` listens on.")
    workers: int = Field(1, ge=1, le=256, description="How many processes answer requests.")
    trusted_proxies: Annotated[tuple[_Network, ...] | None, _Listed] = Field(
        None, description="Addresses or networks whose X-Forwarded-For counts."
    )
    access: Literal["private"] = Field("private", description="Who may shorten.")
    codes: Literal["readable"] = Field("readable", description="How codes are generated.")
    code_length: int = Field(6, ge=1, le=10, description="The length of a generated code.")
    allowed_schemes: Annotated[tuple[Annotated[str, AfterValidator(_app_scheme)], ...], _Listed] = (
        Field((), description="URL schemes to allow beside the usual ones.")
    )
    max_url_bytes: int = Field(8192, ge=64, le=32_000, description="The longest destination.")
    cache_mb: int = Field(64, ge=1, description="Memory for each worker's cache of links, in MiB.")
    spool_mb: int = Field(
        1024, ge=8, description="Disk for visits that the store has not taken yet, in MiB."
    )
    fetch_pages: bool = Field(True, description="False: the server never makes its own request.")

    @classmethod
    def parse(cls, values: Mapping[str, object]) -> Self:
        try:
            settings = cls.model_validate(values)
        except ValidationError as error:
            raise InvalidInput.from_validation(error, "setting") from None
        if "base_url" in values:
            return settings
        return settings.model_copy(update={"base_url": f"http://localhost:{settings.port}"})

    def proxy_networks(self) -> list[IPv4Network | IPv6Network]:
        """Unless set, loopback is trusted only while nobody else can connect."""
        networks = self.trusted_proxies
        if networks is None:
            is_local = self.host in ("localhost", "::1") or self.host.startswith("127.")
            networks = _LOOPBACK if is_local else ()
        return [ip_network(network) for network in networks]


def load_settings(
    flags: Mapping[str, object], environment: Mapping[str, str], config: Path | None
) -> Settings:
    """A flag wins over LINKLET_<NAME>, which wins over the file."""
    config = config or next((path for path in _DEFAULT_FILES if path.exists()), None)
    values = _read_file(config) if config else {}
    for name in Settings.model_fields:
        value = environment.get(ENV_PREFIX + name.upper())
        # Compose files often pass on an unset variable as an empty one. No proxies is a choice.
        if value or (value == "" and name == "trusted_proxies"):
            values[name] = value
    return Settings.parse(values | {name: v for name, v in flags.items() if v is not None})


def _read_file(path: Path) -> dict[str, object]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise InvalidInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InvalidInput(f"{path} is not valid TOML: {error}.") from None
