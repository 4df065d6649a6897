name: networked
description: Runs one function that uses an installed package or HTTP.
runtime: python
handler: handler.py:main
input_schema:
  type: object
