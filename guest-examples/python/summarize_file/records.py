"""Summaries of CSV and JSON."""

import csv
import io
import json
import math
import re
from collections import Counter, defaultdict
from typing import Any

MAX_DEPTH = 6
MAX_NESTING = 200
STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}


def table(text: str) -> dict[str, Any]:
    delimiter = max(",\t;|", key=text.partition("\n")[0].count)
    try:
        rows = filter(None, csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
        header = next(rows, [])
        columns: list[Counter[str]] = [Counter() for _ in header]
        count = 0
        for row in rows:
            count += 1
            for values, cell in zip(columns, row, strict=False):
                values[cell] += 1
    except csv.Error as error:
        raise ValueError(error) from None
    return {"rows": count, "columns": [_column(*pair, count) for pair in zip(header, columns, strict=True)]}


def _column(name: str, values: Counter[str], rows: int) -> dict[str, Any]:
    del values[""]
    column = {"name": name, "empty": rows - values.total(), "distinct": len(values)}
    try:
        numbers = [(float(value), count) for value, count in values.items()]
    except ValueError:
        numbers = []
    mean = sum(number * count for number, count in numbers) / values.total() if numbers else math.nan
    if math.isfinite(mean):
        return column | {"min": min(numbers)[0], "max": max(numbers)[0], "mean": float(f"{mean:.6g}")}
    return column | {"common": [value for value, _ in values.most_common(3)]}


def document(text: str) -> dict[str, Any]:
    _check_nesting(text)
    return _shape(json.loads(text))


def document_lines(text: str) -> dict[str, Any]:
    _check_nesting(text)
    return _shape([json.loads(line) for line in text.split("\n") if line.strip()])


def _check_nesting(text: str) -> None:
    # The parser recurses in C, where running out of stack is a trap and not an exception.
    depth = 0
    for bracket in re.findall(r"[][{}]", STRING.sub("", text)):
        depth += 1 if bracket in "[{" else -1
        if depth > MAX_NESTING:
            raise ValueError(f"nested more than {MAX_NESTING} levels deep")


def _shape(root: Any) -> dict[str, Any]:
    """Lists each path with its types, shallow paths first, so that a cut list keeps the overview."""
    shape = []
    level = {"$": [root]}
    for _ in range(MAX_DEPTH):
        below = defaultdict(list)
        for path, values in level.items():
            types = sorted({JSON_TYPES.get(type(value), "null") for value in values})
            shape.append({"path": path, "type": "|".join(types), "count": len(values)})
            for value in values:
                if isinstance(value, dict):
                    for key, member in value.items():
                        below[f"{path}.{key}"].append(member)
                elif isinstance(value, list) and value:
                    below[f"{path}[]"] += value
        level = below
    return {"shape": shape}
