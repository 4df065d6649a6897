name: summarize_file
title: Summarize a file
description: >-
  Describes a file without returning it: its size, and the outline of Markdown, the columns of CSV,
  the shape of JSON, the definitions in source code or the frequent words of text. Use it to decide
  whether and where to read a large file.
runtime: python
handler: summarize.py:main
category: files
needs:
  read: ["."]
input_schema:
  type: object
  properties:
    path:
      type: string
      description: The file, relative to the workspace.
    max_items:
      type: integer
      description: The most entries to give in each list. `omitted` counts the rest.
      minimum: 1
      maximum: 100
      default: 30
  required: [path]
  additionalProperties: false
output_schema:
  type: object
  properties:
    kind:
      enum: [text, markdown, csv, json, source, binary]
    bytes:
      type: integer
    lines:
      type: integer
    words:
      type: integer
    note:
      type: string
      description: Why the summary covers less than usual.
    omitted:
      type: object
      description: For each list that was cut, the number of entries left out.
      additionalProperties:
        type: integer
  required: [kind, bytes]
