"""The name under which a browser saves a reply."""

from typing import Literal
from urllib.parse import quote


def named(name: str, how: Literal["attachment", "inline"] = "attachment") -> dict[str, str]:
    """The header. The name may be a user's text, in any script."""
    return {"content-disposition": f"{how}; filename*=UTF-8''{quote(name, safe='')}"}
