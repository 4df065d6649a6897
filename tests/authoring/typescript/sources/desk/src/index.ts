// A harness plugin whose one tool does as it is told, with each service.

import { Worker } from "node:worker_threads";
import { credentialRef } from "@deepseek-ai/dsh-credentials";
import { installSettingsSection, settingsNamespace } from "@deepseek-ai/dsh-settings";
import Schema from "@deepseek-ai/schemastery";

export const name = "desk";
export const inject = ["tools", "fs", "systemPrompt", "subagents"];
export const Config = Schema.object({
  drawers: Schema.number().default(2),
  apiKey: Schema.string().role("secret").default(""),
});

const TOKEN = credentialRef("DESK_TOKEN");

function fileActions({ fs }) {
  return {
    read: async (path) => fs.readText(await fs.resolve(path)),
    async list(path) {
      const entries = await fs.listDir(await fs.resolve(path));
      return entries.map((entry) => `${entry.name} ${entry.type}`);
    },
    async create(path, text) {
      const outcome = await fs.writeText(await fs.resolve(path), text, { kind: "createIfAbsent" });
      return outcome.operation;
    },
    async edit(path, oldString, newString) {
      const outcome = await fs.editText(await fs.resolve(path), { oldString, newString, replaceAll: false });
      return outcome.after;
    },
    async writeTwice(path) {
      const target = await fs.resolve(path);
      const { version } = await fs.stat(target);
      for (const text of ["1", "2"]) await fs.writeText(target, text, { kind: "replaceIfVersion", version });
    },
  };
}

export function apply(ctx, config) {
  ctx.logger.info("starting");
  installSettingsSection(ctx, settingsNamespace("desk"), Config, config, {
    setSource: (source) => {
      current = source;
    },
    onChange() {},
  });
  let current = () => config;

  ctx.systemPrompt.section({ name: "desk:second", order: 2, text: "Then call {{tool}}." });
  ctx.systemPrompt.section({ name: "desk:first", order: 1, text: "Tidy the desk." });
  ctx.systemPrompt.variable("tool", () => "desk_run");
  ctx.systemPrompt.context({ name: "desk:clock", order: 1, text: () => new Date().toISOString() });
  ctx.on("session/created", () => {});
  ctx.inject(["webServer"], ({ webServer }) => webServer.route("/desk"));
  ctx.get("approval")?.request();

  const actions = {
    ...fileActions(ctx),
    settings() {
      const { drawers, apiKey } = current();
      return { drawers, apiKey };
    },
    token: async () => (await ctx.get("credentials").resolve(TOKEN))?.value,
    delegate: () => ctx.subagents.start(),
    thread: () => new Worker("work.js"),
  };
  ctx.tools.register({
    name: "desk_run",
    description: "Does one thing.",
    parameters: {
      type: "object",
      properties: { action: { type: "string", minLength: 2 }, args: { type: "array" } },
      required: ["action"],
    },
    output: { schema: {}, render: (_, value) => [{ type: "text", text: JSON.stringify(value) }] },
    execute: ({ action, args }) => actions[action](...args),
  });
}
