name: ordinary
description: Runs one function that uses the standard library or the SDK.
runtime: python
handler: handler.py:main
input_schema:
  type: object
config_schema:
  type: object
  properties:
    unit: { type: string, default: metre }
