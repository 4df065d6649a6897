// OpenAI's Chat Completions API.

export const route = /\/v1\/chat\/completions$/;

export const tools = (request) => (request.tools ?? []).map((tool) => tool.function);

export const result = (request, id) => request.messages.find((message) => message.tool_call_id === id)?.content;

const completion = (delta, finish_reason) => [
  { choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
  { choices: [{ index: 0, delta: {}, finish_reason }] },
];

export const say = (content) => completion({ content }, "stop");

export const call = (id, { name }, input) =>
  completion(
    { tool_calls: [{ index: 0, id, type: "function", function: { name, arguments: JSON.stringify(input) } }] },
    "tool_calls",
  );
