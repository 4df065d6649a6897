// Google's Gemini API.

export const route = /:streamGenerateContent$/;

export const tools = (request) => (request.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []);

export function result(request, id) {
  const parts = request.contents.flatMap((content) => content.parts);
  const response = parts.find((part) => part.functionResponse?.id.endsWith(id))?.functionResponse.response;
  return response?.output ?? response?.error;
}

const candidate = (part) => [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];

export const say = (text) => candidate({ text });

export const call = (id, { name }, args) => candidate({ functionCall: { id, name, args } });
