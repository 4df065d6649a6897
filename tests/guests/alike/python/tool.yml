description: Does one ordinary thing.
handler: handler.py:main
input_schema:
  type: object
