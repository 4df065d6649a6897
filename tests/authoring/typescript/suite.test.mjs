// Several tools in one component.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Project } from "./support.mjs";

const project = new Project();
const SOURCE = `
export const description = "Counts.";
export const instructions = "Count up first.";
export const needs = { keepAlive: true };
let count = 0;
export const suite = {
  up: {
    description: "Counts up.",
    inputSchema: { type: "object", properties: { by: { type: "integer" } }, required: ["by"] },
    handler: ({ by }: { by: number }) => (count += by),
    render: (_: unknown, value: number) => \`now \${value}\`,
  },
  reset: { description: "Starts over.", inputSchema: { type: "object" }, dangerous: true, handler: () => (count = 0) },
};`;

test("each tool has its own schema, rules and rendering, and they share the grants", async () => {
  assert.deepEqual((await project.build("counter", { "tool.ts": SOURCE })).tools, ["counter"]);
  assert.equal((await project.error("counter_up", {})).kind, "invalid_input");
  assert.equal((await project.error("counter_reset", {})).kind, "denied");
  const twice = () =>
    project.serve(async ({ call, greeting }) => {
      assert.match(greeting.instructions, /Count up first/);
      await call("counter_up", { by: 2 });
      return (await call("counter_up", { by: 2 })).content[0].text;
    });
  assert.equal(await twice(), "now 2");
  await project.grant("counter", "--keep-alive");
  assert.equal(await twice(), "now 4");
});

test("what belongs to the file is refused in one tool", async () => {
  const built = await project.tryBuild("misplaced", { "tool.ts": SOURCE.replace("dangerous: true", "needs: {}") });
  assert.match(built.stderr, /reset: `needs` is not for one tool of a suite/);
});
