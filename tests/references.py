"""Write the references of commands and routes from the code: `make docs`."""

import re
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from linklet.app import App
from linklet.cli import cli
from linklet.settings import Settings
from linklet.web.framework import build_framework

DOCS = Path(__file__).parents[1] / "docs"
_EVERYWHERE = ("--config", "--help")

_COMMANDS = """# Commands

Every command and option; [this page](api.md#command-line) has what they share. Each also takes
`--help`, and all but `demo` take `--config FILE`. `make docs` writes this page from the code.
"""
_ROUTES = """# Routes

Every route of Linklet's own API; [this page](api.md#http) has what they share, and
`/api/v1/openapi.json` every field. `make docs` writes this page from the code.
"""


def commands(command=None, name="linklet"):
    """Each that can be run, by its whole name."""
    command = command or typer.main.get_command(cli)
    found = {name: command} if command.params or not hasattr(command, "commands") else {}
    for word, inner in getattr(command, "commands", {}).items():
        found |= commands(inner, f"{name} {word}")
    return found


def operations():
    """By method and path."""
    with TemporaryDirectory() as folder, App(Settings.parse({"data_dir": folder})) as app:
        paths = build_framework(app).openapi()["paths"]
    return {(verb.upper(), path): one for path in paths for verb, one in paths[path].items()}


def pages():
    return {"commands.md": _commands_page(), "routes.md": _routes_page()}


def _commands_page():
    parts = [_COMMANDS]
    for name, command in commands().items():
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        options = [one for one in command.params if one not in arguments]
        rows = [(_argument(one), one.help) for one in arguments if one.help]
        rows += [(_option(one), one.help) for one in options if one.opts[0] not in _EVERYWHERE]
        usage = " ".join([name, *map(_argument, arguments)])
        parts.append(f"### `{usage}`\n\n{_line(command.help)}\n")
        if rows:
            parts.append("".join(f"- `{usage}`: {_line(text)}\n" for usage, text in rows))
    return "\n".join(parts)


def _routes_page():
    tables = defaultdict(list)
    for (verb, path), one in operations().items():
        query = [p["name"] for p in one.get("parameters", ()) if p["in"] == "query"]
        text = _line(one.get("description", "").partition("\n\n")[0]).replace("|", r"\|")
        text = text or one["summary"].capitalize() + "."
        tables[one["tags"][0]].append(f"| `{verb} {path}` | {', '.join(query)} | {text} |\n")
    head = "| Route | Query | |\n|---|---|---|\n"
    parts = [f"## {tag.capitalize()}\n\n{head}{''.join(rows)}" for tag, rows in tables.items()]
    return "\n".join([_ROUTES, *parts])


def _argument(parameter):
    name = (parameter.metavar or parameter.name).upper() + ("..." if parameter.nargs < 0 else "")
    return name if parameter.required else f"[{name}]"


def _option(parameter):
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    choices = "|".join(map(str, parameter.type_descriptor.choices or ()))
    value = parameter.metavar or choices or parameter.opts[0].lstrip("-").upper()
    return names if parameter.is_flag else f"{names} {value}"


def _line(text):
    return re.sub(r"\s+", " ", text or "").strip()


if __name__ == "__main__":
    for name, text in pages().items():
        (DOCS / name).write_text(text)
