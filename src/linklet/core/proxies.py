"""Find the visitor's address behind trusted proxies."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from ipaddress import IPv4Network, IPv6Network
from socket import AF_INET, AF_INET6, inet_pton

_MAX_HOPS = 16
_MAPPED = 0xFFFF << 32


class TrustedProxies:
    def __init__(self, networks: Iterable[IPv4Network | IPv6Network]) -> None:
        # Ranges of integers, because `ipaddress` is too slow to run on every redirect.
        self._ranges = [(_number(str(net[0])), _number(str(net[-1]))) for net in networks]
        self.trusts = lru_cache(maxsize=64)(self._is_in_range)

    def visitor(self, peer: str, forwarded_for: Sequence[str]) -> str:
        """The nearest hop that is not a trusted proxy. What lies beyond it can be forged."""
        address = peer
        if forwarded_for:
            hops = ",".join(forwarded_for).rsplit(",", _MAX_HOPS)
            while hops and self.trusts(address):
                address = _without_port(hops.pop().strip()) or address
        return address.removeprefix("::ffff:")

    def _is_in_range(self, address: str) -> bool:
        try:
            number = _number(address)
        except (OSError, ValueError):
            return False
        return any(first <= number <= last for first, last in self._ranges)


def _number(address: str) -> int:
    if ":" in address:
        return int.from_bytes(inet_pton(AF_INET6, address))
    return _MAPPED | int.from_bytes(inet_pton(AF_INET, address))


def _without_port(hop: str) -> str:
    if hop.startswith("["):
        return hop[1:].partition("]")[0]
    return hop.partition(":")[0] if hop.count(":") == 1 else hop


def network_of(address: str) -> bytes:
    """What one client controls: an IPv4 address, or the /64 of an IPv6 one."""
    try:
        number = _number(address.partition("%")[0])
    except (OSError, ValueError):
        return b"?" + address.encode(errors="replace")
    return (number if number >> 32 == 0xFFFF else number >> 64 << 64).to_bytes(16)
