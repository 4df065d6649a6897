name: json_pick
description: Returns one value from a JSON file in the workspace, so that a large file need not be read whole.
runtime: typescript
handler: handler.ts:main
input_schema: input.schema.json
output_schema: output.schema.json
timeout_seconds: 10
