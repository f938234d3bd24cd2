"""The parser, and flags from the fields of a dataclass, with their docstrings as help."""

import argparse
import ast
import functools
import inspect
from collections.abc import Callable, Collection
from dataclasses import fields, is_dataclass, replace
from itertools import pairwise
from types import NoneType
from typing import Any, Literal, Union, get_args, get_origin


class Parser(argparse.ArgumentParser):
    """A parser whose `define`, if set, adds its arguments only once its command is chosen."""

    define: Callable[[Parser], None] | None = None

    def parse_known_args(self, *given: Any, **named: Any) -> Any:
        if define := vars(self).pop("define", None):
            define(self)
        return super().parse_known_args(*given, **named)


def add_flags(
    parser: argparse.ArgumentParser,
    defaults: Any,
    leave_out: Collection[str] = (),
    prefix: str = "",
) -> None:
    """One flag for each field of the dataclass `defaults`; --OUTER.INNER for nested ones."""
    kind: type = type(defaults)
    about = _docstrings(kind)
    for field in (x for x in fields(defaults) if x.name not in leave_out):
        name, default = prefix + field.name, getattr(defaults, field.name)
        if is_dataclass(default):
            add_flags(parser, default, prefix=f"{name}.")
            continue
        help = about.get(field.name, "")
        if default is not None and default is not False:
            shown = " ".join(map(str, default)) if isinstance(default, tuple) else default
            help += f" (default: {shown})"
        how: dict[str, Any] = _parsing(field.type) | {"dest": name, "default": default}
        if "metavar" in field.metadata:
            how["metavar"] = field.metadata["metavar"]
        flags: list[str] = [f"--{name.replace('_', '-')}", *field.metadata.get("alias", "").split()]
        parser.add_argument(*flags, help=help.replace("%", "%%"), **how)


def from_flags[T](arguments: argparse.Namespace, defaults: T, prefix: str = "") -> T:
    """A copy of `defaults` with the values that its flags were given."""
    values: dict[str, Any] = {}
    for name in (field.name for field in fields(defaults)):  # type: ignore[arg-type]
        if is_dataclass(default := getattr(defaults, name)):
            values[name] = from_flags(arguments, default, f"{prefix}{name}.")
        else:
            value = getattr(arguments, prefix + name)
            values[name] = tuple(value) if isinstance(value, list) else value
    return replace(defaults, **values)  # type: ignore[type-var]


def _parsing(annotation: Any) -> dict[str, Any]:
    """The keywords of `add_argument` that read a value of this type."""
    annotation = getattr(annotation, "__value__", annotation)  # of an alias
    if annotation is bool:
        return {"action": argparse.BooleanOptionalAction}
    kinds = get_args(annotation)
    if get_origin(annotation) is tuple:
        return _parsing(kinds[0]) | {"nargs": "+" if ... in kinds else len(kinds)}
    words: dict[str, Any] = {}
    convert: Callable[[str], Any] | None = None
    for given in kinds if get_origin(annotation) is Union else [annotation]:
        if get_origin(kind := getattr(given, "__value__", given)) is Literal:
            words |= {str(word): word for word in get_args(kind)}
        elif kind is not NoneType:
            convert = kind

    def value(text: str) -> Any:
        if text in words or (text == "None" and NoneType in kinds):
            return words.get(text)
        if convert is None:
            raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(words)}")
        try:
            return convert(text)
        except ZeroDivisionError as error:  # a fraction such as 1/0
            raise ValueError from error

    value.__name__ = getattr(convert, "__name__", "word")  # argparse says "invalid int value"
    names = [*words, *([convert.__name__.upper()] if convert else [])]
    return {"type": value, "metavar": "{" + ",".join(names) + "}" if words else names[0]}


@functools.cache
def _docstrings(kind: type) -> dict[str, str]:
    """The string under each field in the source of a dataclass and of its bases."""
    found = {}
    for base in filter(is_dataclass, reversed(kind.__mro__)):
        (definition,) = ast.parse(inspect.getsource(base)).body
        for pair in pairwise(getattr(definition, "body", [])):
            match pair:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = text
    return found
