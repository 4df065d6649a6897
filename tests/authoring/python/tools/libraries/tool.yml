name: libraries
description: Runs one function that uses a package with native code.
handler: handler.py:main
input_schema:
  type: object
