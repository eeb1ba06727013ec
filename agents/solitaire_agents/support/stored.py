"""The name and version that every stored format starts with."""

import json
from typing import Any, NamedTuple, TypeVar

import msgspec

T = TypeVar("T")


class Format(NamedTuple):
    name: str
    version: int
    """The one that this release writes. It reads every one from 1 up."""
    noun: str
    """What messages call such a file."""

    def stamp(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {"format": self.name, "version": self.version, **fields}

    def read(self, data: bytes, source: object, schema: type[T]) -> tuple[dict[str, Any], T]:
        """A JSON object, as it is and as `schema`; or a ValueError that names `source`."""
        foreign = f"{source} is not a solitaire-rl {self.noun}"
        try:
            fields = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{foreign}: it is not valid JSON: {error}") from None
        if not isinstance(fields, dict) or fields.get("format") != self.name:
            raise ValueError(foreign)
        version = fields.get("version")
        if type(version) is not int or version < 1:
            raise ValueError(f"{source} is damaged: its format's version is {version!r:.40}")
        if version > self.version:
            raise ValueError(
                f"{source} has format {version}, and this release reads up to {self.version}: "
                "upgrade solitaire-rl"
            )
        try:
            return fields, msgspec.convert(fields, schema)
        except msgspec.ValidationError as error:
            raise ValueError(f"{source} is damaged: {error}") from None
