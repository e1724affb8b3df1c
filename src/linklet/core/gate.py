"""The gate: who may learn a link's destination, and when."""

from linklet.core.link import LinkRecord


def hides_destination(link: LinkRecord, now: float) -> bool:
    """Whether the link is protected, limited, ended or not yet started.

    No stranger may be shown such a link's destination, and the server never requests it.
    """
    if link.has_ended(now):
        return True
    gate = link.extras.gate
    if gate is None:
        return False
    is_early = gate.starts_at is not None and now < gate.starts_at
    return is_early or gate.disabled or gate.max_visits is not None or bool(gate.password_hash)
