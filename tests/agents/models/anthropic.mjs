// Anthropic's Messages API.

export const route = /\/v1\/messages$/;

export const tools = (request) => request.tools ?? [];

export function result(request, id) {
  const blocks = request.messages.flatMap((message) => message.content);
  const content = blocks.find((block) => block.tool_use_id === id)?.content;
  return Array.isArray(content) ? content.map((block) => block.text ?? JSON.stringify(block)).join("\n") : content;
}

const message = (block, delta, stop_reason) => [
  {
    type: "message_start",
    message: { id: `msg_${crypto.randomUUID()}`, role: "assistant", content: [], usage: { input_tokens: 1 } },
  },
  { type: "content_block_start", index: 0, content_block: block },
  { type: "content_block_delta", index: 0, delta },
  { type: "content_block_stop", index: 0 },
  { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 1 } },
  { type: "message_stop" },
];

export const say = (text) => message({ type: "text", text: "" }, { type: "text_delta", text }, "end_turn");

export const call = (id, { name }, input) =>
  message(
    { type: "tool_use", id, name, input: {} },
    { type: "input_json_delta", partial_json: JSON.stringify(input) },
    "tool_use",
  );
