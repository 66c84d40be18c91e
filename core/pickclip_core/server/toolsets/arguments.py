"""A tool's arguments: their schema for clients, and their faults in words that a model can act on."""

from collections.abc import Mapping
from typing import Any, Self

import pydantic
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import ErrorDetails, core_schema

from pickclip_core.errors import PickclipError

_MUST_BE = {
    "int_type": "a whole number",
    "string_type": "a string",
    "bool_type": "true or false",
    "list_type": "a list",
    "greater_than_equal": "at least {ge}",
    "less_than_equal": "at most {le}",
    "literal_error": "{expected}",
    "string_too_short": "at least {min_length} character(s) long",
    "string_too_long": "at most {max_length} characters long",
}


class _PlainSchema(GenerateJsonSchema):
    """No titles, and an optional string is just a string: several model APIs reject `anyOf` with null."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        if schema.get("default") is None:
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)


class Arguments(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(strict=True, extra="forbid", frozen=True)

    @classmethod
    def input_schema(cls) -> dict[str, Any]:
        schema = cls.model_json_schema(schema_generator=_PlainSchema)
        return {key: value for key, value in schema.items() if key not in ("title", "description")}

    @classmethod
    def check(cls, given: Mapping[str, Any]) -> Self:
        """A null stands for an argument left out, as models often send it."""
        if not cls.model_fields:  # some models cannot send an empty object, and make an argument up
            return cls()
        try:
            return cls.model_validate({name: value for name, value in given.items() if value is not None})
        except pydantic.ValidationError as error:
            raise PickclipError(" ".join(cls._explain(fault) for fault in error.errors()[:5])) from error

    @classmethod
    def _explain(cls, fault: ErrorDetails) -> str:
        name = ".".join(map(str, fault["loc"]))[:80]
        if fault["type"] == "missing":
            return f"The argument `{name}` is required."
        if fault["type"] == "extra_forbidden":
            return f"There is no argument `{name}`; this tool takes {', '.join(cls.model_fields)}."
        if wanted := _MUST_BE.get(fault["type"]):
            return f"The argument `{name}` must be {wanted.format(**fault.get('ctx', {}))}."
        return f"The argument `{name}` is not valid: {fault['msg']}."
