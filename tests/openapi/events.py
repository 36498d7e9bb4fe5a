"""Checks each event on standard input against the JSON Schema that the argument names."""

import json
import sys
from pathlib import Path

import jsonschema_rs


def main() -> None:
    schema = Path(sys.argv[1])
    validator = jsonschema_rs.validator_for(json.loads(schema.read_text()), validate_formats=True)
    events = [json.loads(line) for line in sys.stdin if line.strip()]
    misfits = [event for event in events if not validator.is_valid(event)]
    if misfits or not events:
        sys.exit(f"{len(misfits)} of {len(events)} events do not fit {schema.name}: {misfits[:3]}")
    print(f"{len(events)} events of {len({event['type'] for event in events})} types fit {schema.name}")


if __name__ == "__main__":
    main()
