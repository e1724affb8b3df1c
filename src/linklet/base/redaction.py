"""Take secrets and visitors' addresses out of what is logged.

Linklet's own messages are written to hold neither. The words of an unexpected error can repeat any
input, and no pattern finds a password in them, so they are kept only for kinds that quote none.
"""

import re

TRACEBACK = "Traceback (most recent call last):"

_SECRETS = re.compile(r"(?<=://)[^/\s]+(?=@)|(?:lk_)?[0-9a-f]{40,}|whsec_[\w+/=]+")
_ADDRESSES = re.compile(
    r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\d)|(?<![\w:])(?:[0-9a-f]{0,4}:){2,7}[0-9a-f.]*(?!\w)",
    re.IGNORECASE,
)
_MARGIN = re.compile(r"^ +[|+] (?:Exception Group )?")
_KIND = re.compile(r"[\w.<>]*")
_JOINTS = ("During handling of the above exception", "The above exception was the direct cause")
# Their words name code, files and the store.
_PLAIN_KINDS = re.compile(
    r"(?:Attribute|Import|ModuleNotFound|Index|Name|UnboundLocal|Recursion|ZeroDivision|OS"
    r"|Permission|FileNotFound|BrokenPipe|Connection\w*|(?:linklet\.base\.errors\.)?Store)Error"
)


def without_secrets(text: str) -> str:
    """Keys, sessions and one-time links all have one form. So has a password in a URL."""
    return _SECRETS.sub("[secret]", text)


def without_addresses(text: str) -> str:
    return _ADDRESSES.sub("[address]", text)


def safe_traceback(text: str) -> str:
    """Its frames, and the kind of each error. It works on text, which is all that granian gives."""
    kept, is_in_frames = [], False
    for line in (_MARGIN.sub("", line) for line in text.splitlines()):
        if line == TRACEBACK or line.startswith(_JOINTS):
            kept.append(line)
            is_in_frames = True
        elif is_in_frames and line.startswith(" "):
            kept.append(line)
        elif is_in_frames and line:
            kept.append(_safe_error(line))
            is_in_frames = False
    return without_secrets("\n".join(kept))


def _safe_error(line: str) -> str:
    kind = line.partition(":")[0]
    if _PLAIN_KINDS.fullmatch(kind):
        return without_addresses(line)
    return f"{kind}: [message left out]" if _KIND.fullmatch(kind) else "[message left out]"
