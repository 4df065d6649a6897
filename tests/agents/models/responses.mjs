// OpenAI's Responses API.

export const route = /\/v1\/responses$/;

export const tools = (request) =>
  (request.tools ?? []).flatMap((tool) => tool.tools?.map((inner) => ({ ...inner, namespace: tool.name })) ?? tool);

export function result(request, id) {
  const output = request.input.find((item) => item.type === "function_call_output" && item.call_id === id)?.output;
  return Array.isArray(output) ? output.map((part) => part.text).join("\n") : output;
}

const response = (item) => [
  { type: "response.created", response: { id: "response" } },
  { type: "response.output_item.done", item },
  { type: "response.completed", response: { id: "response" } },
];

export const say = (text) => response({ type: "message", role: "assistant", content: [{ type: "output_text", text }] });

export const call = (id, { namespace, name }, input) =>
  response({ type: "function_call", call_id: id, namespace, name, arguments: JSON.stringify(input) });
