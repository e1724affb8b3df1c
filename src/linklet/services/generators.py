"""Propose codes for new links. The store decides which of two parallel proposals wins."""

import secrets
from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from msgspec.structs import replace

from linklet.core import readable
from linklet.core.codes import CodeKind, is_reserved
from linklet.core.link import LinkRecord
from linklet.core.schemes import NumberScheme, Scheme, decode, encode, generated_numbers, hash_code
from linklet.core.times import Clock
from linklet.store.leases import Lease
from linklet.store.protocols import Claim, LinkStore, Store

_MAX_ATTEMPTS = 64
_DRAWS_PER_ATTEMPT = 32
_MAX_LOOK_AHEAD = 4096


class CodeGenerator(Protocol):
    def propose(self, drafts: Sequence[LinkRecord], attempt: int) -> list[Claim]:
        """A claim for each draft, in order. Fewer if the code space is full.

        `attempt` counts the rounds in which these drafts' claims have lost.
        """

    def take_back(self, claims: Sequence[Claim]) -> None:
        """These claims made no link."""

    def close(self) -> None: ...


def code_generator(scheme: Scheme, length: int, store: Store, clock: Clock) -> CodeGenerator:
    if scheme == "readable":
        return DrawnCodes(store.links, CodeKind.READABLE, lambda *_: readable.generate(length))
    if scheme == "hash":
        return DrawnCodes(store.links, CodeKind.DENSE, partial(hash_code, length=length))
    if scheme == "shortest":
        return ShortestCodes(store, length, clock)
    return CountedCodes(store, scheme, length)


class DrawnCodes:
    """Codes from `draw(url, probe)`. They need no counter."""

    def __init__(self, links: LinkStore, kind: CodeKind, draw: Callable[[str, int], str]) -> None:
        self._links = links
        self._kind = kind
        self._draw = draw

    def propose(self, drafts: Sequence[LinkRecord], attempt: int) -> list[Claim]:
        if attempt >= _MAX_ATTEMPTS:
            return []
        return [
            Claim(replace(draft, code=self._code(draft.url, attempt), kind=self._kind))
            for draft in drafts
        ]

    def take_back(self, claims: Sequence[Claim]) -> None:
        pass

    def close(self) -> None:
        pass

    def _code(self, url: str, attempt: int) -> str:
        if attempt == 0 and not is_reserved(code := self._draw(url, 0)):
            return code
        # The first probes are the same on every node. Later ones are random, so that a URL with
        # many links does not walk past them all.
        first = secrets.randbits(64) if attempt > 1 else 0
        drawn = [self._draw(url, first + probe) for probe in range(_DRAWS_PER_ATTEMPT)]
        codes = [code for code in drawn if not is_reserved(code)]
        taken = {holder.code for holder in self._links.find_all(codes)}
        return next((code for code in codes if code not in taken), codes[0])


class CountedCodes:
    """Codes that are the next number of a counter, passing over those in use."""

    _kind = CodeKind.DENSE
    _max_ahead = 1000

    def __init__(self, store: Store, scheme: NumberScheme, length: int) -> None:
        self._links = store.links
        self._scheme: NumberScheme = scheme
        self._length = length
        numbers = generated_numbers(scheme, length)
        self._lease = Lease(store.counters, scheme, numbers, self._max_ahead)

    def propose(self, drafts: Sequence[LinkRecord], attempt: int) -> list[Claim]:
        codes: list[str] = []
        # Looking ever further ahead crosses a long run of imported codes in few queries.
        look_ahead = 0
        while len(codes) < len(drafts):
            numbers = self._lease.take(len(drafts) - len(codes) + look_ahead)
            if not numbers:
                break
            fresh = [encode(number, self._scheme, self._length) for number in numbers]
            taken = {holder.code for holder in self._links.find_all(fresh)}
            codes += [code for code in fresh if code not in taken and not is_reserved(code)]
            look_ahead = min(2 * look_ahead + 1, _MAX_LOOK_AHEAD)
        self._put_back(codes[len(drafts) :])
        return [
            Claim(replace(draft, code=code, kind=self._kind))
            for draft, code in zip(drafts, codes, strict=False)
        ]

    def take_back(self, claims: Sequence[Claim]) -> None:
        self._put_back([claim.link.code for claim in claims if claim.replaces is None])

    def close(self) -> None:
        self._lease.release()

    def _put_back(self, codes: list[str]) -> None:
        self._lease.put_back(decode(code, self._scheme) for code in codes)


class ShortestCodes(CountedCodes):
    """The earliest free key: the first in the index of freed ones, or else the counter's next."""

    _kind = CodeKind.SHORTEST
    # A number held by one node would be an earlier free key than the next node's.
    _max_ahead = 0

    def __init__(self, store: Store, length: int, clock: Clock) -> None:
        super().__init__(store, "shortest", length)
        self._clock = clock

    def propose(self, drafts: Sequence[LinkRecord], attempt: int) -> list[Claim]:
        freed = self._links.free_keys(self._clock(), len(drafts))
        claims = [
            Claim(replace(draft, code=tombstone.code, kind=self._kind), tombstone)
            for draft, tombstone in zip(drafts, freed, strict=False)
            if len(tombstone.code) <= self._length
        ]
        return claims + super().propose(drafts[len(claims) :], attempt)

    def _put_back(self, codes: list[str]) -> None:
        super()._put_back(codes)
        self._lease.release()
