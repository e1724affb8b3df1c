"""Propose codes for new links. The store decides whether a proposal is free."""

from collections.abc import Sequence
from typing import Protocol

from msgspec.structs import replace

from linklet.core import readable
from linklet.core.codes import CodeKind, is_reserved
from linklet.core.errors import CodesExhausted
from linklet.core.link import LinkRecord
from linklet.store.protocols import Claim

_MAX_ATTEMPTS = 200


class CodeGenerator(Protocol):
    @property
    def kind(self) -> CodeKind: ...

    def propose(self, drafts: Sequence[LinkRecord], attempt: int) -> list[Claim | CodesExhausted]:
        """A claim for each draft. `attempt` counts the rounds in which its claims have lost."""


class ReadableCodes:
    kind = CodeKind.READABLE

    def __init__(self, length: int) -> None:
        self._length = length

    def propose(self, drafts: Sequence[LinkRecord], attempt: int) -> list[Claim | CodesExhausted]:
        if attempt >= _MAX_ATTEMPTS:
            return [CodesExhausted.at(self._length) for _ in drafts]
        return [Claim(replace(draft, code=self._code())) for draft in drafts]

    def _code(self) -> str:
        while is_reserved(code := readable.generate(self._length)):
            pass
        return code
