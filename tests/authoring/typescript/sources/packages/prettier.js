import * as prettier from "prettier";

export const description = "Formats code.";
export const inputSchema = { type: "object" };
export const handler = async () => [
  await prettier.format("const a:number={b:1}", { parser: "typescript" }),
  await prettier.format("*  item", { filepath: "a.md" }),
];
