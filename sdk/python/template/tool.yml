name: __NAME__
description: Greets someone by name.
runtime: python
handler: handler.py:main
input_schema:
  type: object
  properties:
    name:
      type: string
      description: Who to greet.
  required: [name]
  additionalProperties: false
