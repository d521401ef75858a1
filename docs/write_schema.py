"""Prints the JSON Schema of cases and messages: python docs/write_schema.py > docs/schema.json"""

import msgspec

from conformance.implementations import ir_json
from conformance.implementations.protocol import Hello, Identity, Run
from conformance.storage import files
from refmodel.case import Case
from refmodel.outcome import Outcome
from refmodel.patterns import language, references

ONLY_OBSERVED = {"crash", "timeout"}
UNIONS = {
    **{
        name: getattr(references, name)
        for name in ("OpRef", "BlockRef", "Values", "Types", "Place")
    },
    **{name: getattr(language, name) for name in ("Guard", "Step")},
}


def with_named(unions, part):
    """Refer to each union by its name, where msgspec spells it out."""
    if isinstance(part, list):
        return [with_named(unions, each) for each in part]
    if not isinstance(part, dict):
        return part
    for name, union in unions.items():
        if union.items() <= part.items():
            rest = {key: value for key, value in part.items() if key not in union}
            return {"$ref": f"#/$defs/{name}", **rest}
    return {key: with_named(unions, value) for key, value in part.items()}


def schema():
    roots = [Case, ir_json.Op, Hello, Run, Identity, Outcome]
    schemas, definitions = msgspec.json.schema_components([*roots, *UNIONS.values()])
    case, tree = schemas[:2]
    unions = dict(zip(UNIONS, schemas[len(roots) :], strict=True))
    definitions = with_named(unions, definitions) | unions
    for name in "Case", "Outcome":
        fields = definitions[name]["properties"]
        fields["ir"] = {"anyOf": [fields["ir"], tree]}
    status = definitions["Outcome"]["properties"]["status"]
    status["enum"] = sorted(set(status["enum"]) - ONLY_OBSERVED)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "description": "A case. The requests are Hello and Run under $defs, and their replies are "
        "Identity and Outcome. `ir` is a tree, Op, for an adapter that declares `ir-json`.",
        **case,
        "$defs": definitions,
    }


if __name__ == "__main__":
    print(files.to_json(schema()), end="")
