"""Convert destinations that are templates: golink's Go templates, and those with {1} or {*}."""

import re

from linklet.base.errors import InvalidInput, quoted

_ACTION = re.compile(r"\{\{-?([^{}]*?)-?\}\}")
_GO_PATH = re.compile(r"\{\{[^{}]*\.Path\b")
_PLACEHOLDER = re.compile(r"\{[1-9*]\}")
_ESCAPES = ("PathEscape", "QueryEscape", "urlquery")


def split_template(text: str, *, is_golink: bool) -> tuple[str, str | None]:
    """Return the URL for a visit with no path, and any template for a visit with a path.

    Raises InvalidInput. Other braces are left alone: ad networks fill in {{campaign.name}}.
    """
    if "{{" in text and (is_golink or _GO_PATH.search(text)):
        url, template = _expanded(text, has_path=False), _expanded(text, has_path=True)
        if template == url:
            return url, None
        if not _PLACEHOLDER.search(template):
            raise _untranslatable(text)
        return url, template
    if not is_golink and _PLACEHOLDER.search(text):
        return _PLACEHOLDER.sub("", text), text
    return text, None


def _expanded(text: str, *, has_path: bool) -> str:
    result = ""
    # For each open `if` or `with`, whether its current branch is taken.
    branches: list[bool] = []
    for index, part in enumerate(_ACTION.split(text)):
        words = part.replace("|", " ").split()
        if index % 2 == 0:
            if "{{" in part:
                raise _untranslatable(part)
            result += part.replace("{", "%7B").replace("}", "%7D") * all(branches)
        elif words in (["if", ".Path"], ["with", ".Path"]):
            branches.append(has_path)
        elif branches and words == ["else"]:
            branches[-1] = not branches[-1]
        elif branches and words == ["end"]:
            branches.pop()
        elif [word for word in words if word not in _ESCAPES] in ([".Path"], ["."]):
            # {*} keeps slashes, but a value that Go escapes within a path must stay one segment.
            is_one_part = len(words) > 1 and "?" not in result
            result += ("{1}" if is_one_part else "{*}") * (has_path and all(branches))
        else:
            raise _untranslatable("{{" + part + "}}")
    if branches:
        raise _untranslatable(text)
    return result


def _untranslatable(part: str) -> InvalidInput:
    return InvalidInput(
        f"Its template cannot be translated: {quoted(part)}. Only the path can be filled in."
    )
