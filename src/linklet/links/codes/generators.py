"""Propose codes for new links. The store decides which of two parallel proposals wins."""

import secrets
from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile
from typing import Protocol

from msgspec.structs import replace

from linklet.base import readable
from linklet.base.code_schemes import (
    NumberScheme,
    Scheme,
    decode,
    encode,
    generated_numbers,
    hash_code,
)
from linklet.base.codes import CodeKind, is_reserved, on_domain, split_code
from linklet.base.times import Clock
from linklet.models.account import FIRST_ADMIN
from linklet.models.link import LinkRecord
from linklet.settings import Settings
from linklet.store.leases import Lease, rewind
from linklet.store.protocols import Claim, LinkStore, Store

_MAX_ATTEMPTS = 64
_DRAWS_PER_ATTEMPT = 32
_MAX_LOOK_AHEAD = 4096
_MIN_UNLISTED_LENGTH = 6


class CodeGenerator(Protocol):
    def propose(self, drafts: Sequence[LinkRecord], attempt: int) -> list[Claim]:
        """A claim of a code for each draft, in order. There are fewer if the codes have run out.

        `attempt` is how many times the claims for these drafts have failed already.
        """

    def take_back(self, claims: Sequence[Claim]) -> None:
        """Return the codes of claims that made no link, so that they can be used again."""

    def close(self) -> None: ...


def code_generator(
    scheme: Scheme, length: int, store: Store, clock: Clock, domain: str = ""
) -> CodeGenerator:
    """The generator for a scheme of codes. Each domain has its own, with its own counter."""
    if scheme == "readable":
        return DrawnCodes(
            store.links, domain, CodeKind.READABLE, lambda *_: readable.generate(length)
        )
    if scheme == "hash":
        return DrawnCodes(store.links, domain, CodeKind.DENSE, partial(hash_code, length=length))
    if scheme == "shortest":
        return ShortestCodes(store, domain, length, clock)
    lease = Lease(store.counters, on_domain(scheme, domain), generated_numbers(scheme, length))
    return CountedCodes(store.links, domain, lease, scheme, length)


class UnlistedCodes:
    """Gives random `readable` codes to unlisted links, so that counting upward cannot find them."""

    def __init__(self, public: CodeGenerator, unlisted: CodeGenerator) -> None:
        self._public = public
        self._unlisted = unlisted

    def propose(self, drafts: Sequence[LinkRecord], attempt: int) -> list[Claim]:
        generators = [
            self._public if draft.public and not draft.extras.restrictions else self._unlisted
            for draft in drafts
        ]
        proposed = {
            one: iter(
                one.propose(
                    [d for d, its in zip(drafts, generators, strict=True) if its is one], attempt
                )
            )
            for one in set(generators)
        }
        claims = list(takewhile(bool, (next(proposed[one], None) for one in generators)))
        return [claim for claim in claims if claim]

    def take_back(self, claims: Sequence[Claim]) -> None:
        self._public.take_back([one for one in claims if one.link.kind is not CodeKind.READABLE])

    def close(self) -> None:
        self._public.close()


def site_generator(settings: Settings, store: Store, clock: Clock, domain: str) -> CodeGenerator:
    usual = code_generator(settings.codes, settings.code_length, store, clock, domain)
    if settings.preset != "community" or settings.codes == "readable":
        return usual
    length = max(settings.code_length, _MIN_UNLISTED_LENGTH)
    return UnlistedCodes(usual, code_generator("readable", length, store, clock, domain))


class DrawnCodes:
    """Random or hashed codes, from `draw(url, probe)`. They need no counter."""

    def __init__(
        self, links: LinkStore, domain: str, kind: CodeKind, draw: Callable[[str, int], str]
    ) -> None:
        self._links = links
        self._domain = domain
        self._kind = kind
        self._draw = draw

    def propose(self, drafts: Sequence[LinkRecord], attempt: int) -> list[Claim]:
        if attempt >= _MAX_ATTEMPTS:
            return []
        return [
            Claim(replace(draft, code=self._code(_seed(draft), attempt), kind=self._kind))
            for draft in drafts
        ]

    def take_back(self, claims: Sequence[Claim]) -> None:
        pass

    def close(self) -> None:
        pass

    def _code(self, url: str, attempt: int) -> str:
        if attempt == 0 and not is_reserved(code := self._draw(url, 0)):
            return on_domain(code, self._domain)
        # The first probes are the same on every node. Later probes are random, so that a URL with
        # many links does not have to try the code of each.
        first = secrets.randbits(64) if attempt > 1 else 0
        drawn = [self._draw(url, first + probe) for probe in range(_DRAWS_PER_ATTEMPT)]
        codes = [on_domain(code, self._domain) for code in drawn if not is_reserved(code)]
        taken = {code for holder in self._links.find_all(codes) for code in holder.codes}
        return next((code for code in codes if code not in taken), codes[0])


def _seed(draft: LinkRecord) -> str:
    """The text to hash for a code. Never a hidden URL, as the code would confirm a guess."""
    return draft.url if draft.extras.restrictions is None else secrets.token_hex()


class Numbers(Protocol):
    def take(self, count: int) -> list[int]: ...

    def put_back(self, numbers: Sequence[int]) -> None: ...

    def release(self) -> None: ...


class CountedCodes:
    """Codes from a counter, skipping those that are in use."""

    _kind = CodeKind.DENSE

    def __init__(
        self, links: LinkStore, domain: str, numbers: Numbers, scheme: NumberScheme, length: int
    ) -> None:
        self._links = links
        self._domain = domain
        self._numbers = numbers
        self._scheme: NumberScheme = scheme
        self._length = length

    def propose(self, drafts: Sequence[LinkRecord], attempt: int) -> list[Claim]:
        codes: list[str] = []
        spare: list[int] = []
        # Fetch more numbers each round, to skip a long run of imported codes in few queries.
        look_ahead = 0
        while len(codes) < len(drafts):
            numbers = self._numbers.take(len(drafts) - len(codes) + look_ahead)
            if not numbers:
                break
            fresh = {
                number: on_domain(encode(number, self._scheme, self._length), self._domain)
                for number in numbers
            }
            taken = {code for one in self._links.find_all(fresh.values()) for code in one.codes}
            for number, code in fresh.items():
                # Put back taken numbers too: the counter can only rewind an unbroken run.
                if len(codes) == len(drafts):
                    spare.append(number)
                elif code not in taken and not is_reserved(split_code(code)[0]):
                    codes.append(code)
            look_ahead = min(2 * look_ahead + 1, _MAX_LOOK_AHEAD)
        self._numbers.put_back(spare)
        return [
            Claim(replace(draft, code=code, kind=self._kind))
            for draft, code in zip(drafts, codes, strict=False)
        ]

    def take_back(self, claims: Sequence[Claim]) -> None:
        codes = [split_code(claim.link.code)[0] for claim in claims if claim.replaces is None]
        self._numbers.put_back([decode(code, self._scheme) for code in codes])

    def close(self) -> None:
        self._numbers.release()


class ShortestCodes(CountedCodes):
    """The shortest free code: the first of the freed codes, or else the counter's next."""

    _kind = CodeKind.SHORTEST

    def __init__(self, store: Store, domain: str, length: int, clock: Clock) -> None:
        numbers = _UnleasedNumbers(store, domain, length, clock)
        super().__init__(store.links, domain, numbers, "shortest", length)
        self._clock = clock

    def propose(self, drafts: Sequence[LinkRecord], attempt: int) -> list[Claim]:
        freed = self._links.free_keys(self._clock(), len(drafts), self._domain)
        claims = [
            Claim(replace(draft, code=tombstone.code, kind=self._kind), tombstone)
            for draft, tombstone in zip(drafts, freed, strict=False)
            if len(split_code(tombstone.code)[0]) <= self._length
        ]
        return claims + super().propose(drafts[len(claims) :], attempt)


class _UnleasedNumbers:
    """A counter that reserves no blocks, since other nodes could not use a reserved code."""

    def __init__(self, store: Store, domain: str, length: int, clock: Clock) -> None:
        self._store = store
        self._domain = domain
        self._counter = on_domain("shortest", domain)
        self._numbers = generated_numbers("shortest", length)
        self._clock = clock

    def take(self, count: int) -> list[int]:
        return list(self._store.counters.take(self._counter, count, self._numbers))

    def put_back(self, numbers: Sequence[int]) -> None:
        passed = [
            encode(n, "shortest") for n in rewind(self._store.counters, self._counter, numbers)
        ]
        if codes := [on_domain(code, self._domain) for code in passed if not is_reserved(code)]:
            self._free(codes)

    def release(self) -> None:
        pass

    def _free(self, codes: list[str]) -> None:
        """Free codes that the counter has passed. Only a tombstone makes one findable, so create
        and remove a link for each.

        If this is interrupted, the collector removes the link.
        """
        now, links = self._clock(), self._store.links
        ended = LinkRecord(0, 0, FIRST_ADMIN.id, "", CodeKind.SHORTEST, "about:blank", now, now)
        stored = links.add([Claim(replace(ended, code=code)) for code in codes])
        if removals := [(link, link.tombstone(now, expired=True)) for link in stored if link]:
            links.remove(removals)
