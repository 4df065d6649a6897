"""Summaries of plain text and Markdown."""

import re
from collections import Counter
from typing import Any

WORD = re.compile(r"[^\W\d_]{4,}")
COMMON_WORD = re.compile("been|from|have|into|that|their|there|they|this|were|what|when|which|will|with|would|your")
FREQUENT_WORDS = 10
HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
UNDERLINE = re.compile(r" {0,3}(=+|-+)\s*")
FENCE = re.compile(r"\s*(`{3,}|~{3,})")


def plain(text: str) -> dict[str, Any]:
    counts = Counter(WORD.findall(text.lower()))
    frequent = [f"{word} ({count})" for word, count in counts.most_common(50) if not COMMON_WORD.fullmatch(word)]
    return {"first_lines": text.strip().split("\n", 3)[:3], "frequent_words": frequent[:FREQUENT_WORDS]}


def markdown(text: str) -> dict[str, Any]:
    headings = []
    fence = previous = ""
    code_blocks = links = 0
    lines = text.replace("\r\n", "\n").split("\n")
    start = lines.index("---", 1) + 1 if lines[0] == "---" and "---" in lines[1:] else 0
    for number, line in enumerate(lines[start:], start + 1):
        paragraph = ""
        if fence:
            fence = "" if line.strip().startswith(fence) else fence
        elif opening := FENCE.match(line):
            fence = opening[1]
            code_blocks += 1
        elif heading := HEADING.match(line):
            headings.append({"line": number, "level": len(heading[1]), "title": heading[2].strip()})
        elif previous and UNDERLINE.fullmatch(line):
            headings.append({"line": number - 1, "level": 1 if "=" in line else 2, "title": previous})
        else:
            links += line.count("](")
            paragraph = line.strip()
        previous = paragraph
    return {"headings": headings, "code_blocks": code_blocks, "links": links}
