// The clients, by the names that `toolcell connect` takes. Each has:
//   api       the model API that it speaks
//   id        the name that it gives a server
//   command   a headless run, with toolcell's tools allowed
//   env       its variables, for a model at `url`
//   home      the files in its HOME
//   tool      what the model calls one of toolcell's tools
//   search    how the model gets a tool's definition, if the client holds those back
//   worktree  the arguments with which it makes a worktree and works there, and that folder, if it does so itself

import path from "node:path";
import { fileURLToPath } from "node:url";
import * as anthropic from "./models/anthropic.mjs";
import * as chat from "./models/chat.mjs";
import * as gemini from "./models/gemini.mjs";
import * as responses from "./models/responses.mjs";

const installed = (file) => path.join(fileURLToPath(new URL("node_modules", import.meta.url)), file);
const PLATFORM = `linux-${process.arch}`;
const TRIPLE = `${{ x64: "x86_64", arm64: "aarch64" }[process.arch]}-unknown-linux-musl`;

export const CLIENTS = {
  "claude-code": {
    api: anthropic,
    id: "claude-code",
    command: [installed(`@anthropic-ai/claude-code-${PLATFORM}/claude`), "-p", "go", "--allowedTools", "mcp__toolcell"],
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      // Or else it goes on without a server that a busy machine is slow to start.
      CLAUDE_CODE_MCP_STARTUP_WAIT_MS: "60000",
    }),
    home: () => ({}),
    tool: (name) => ({ name: `mcp__toolcell__${name}` }),
    search: (model, tool) => model.callAs({ name: "ToolSearch" }, { query: `select:${tool.name}` }),
    worktree: (name) => ({ args: ["--worktree", name], folder: `.claude/worktrees/${name}` }),
  },
  codex: {
    api: responses,
    id: "codex-mcp-client",
    command: [
      installed(`@openai/codex-${PLATFORM}/vendor/${TRIPLE}/bin/codex`),
      ...["exec", "go", "-c", 'mcp_servers.toolcell.default_tools_approval_mode="approve"'],
      // Or else it waits only about a second for the server.
      ...["-c", "mcp_servers.toolcell.required=true"],
    ],
    env: () => ({ SCRIPTED_API_KEY: "dummy" }),
    home: (url, project) => ({
      ".codex/config.toml": `
        model = "scripted"
        model_provider = "scripted"
        features.plugins = false
        [projects.${JSON.stringify(project)}]
        trust_level = "trusted"
        [model_providers.scripted]
        name = "scripted"
        base_url = "${url}/v1"
        wire_api = "responses"
        env_key = "SCRIPTED_API_KEY"`,
    }),
    tool: (name) => ({ namespace: "mcp__toolcell", name }),
  },
  gemini: {
    api: gemini,
    id: "gemini-cli-mcp-client",
    command: [
      process.execPath,
      installed("@google/gemini-cli/bundle/gemini.js"),
      ...["-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", "go"],
    ],
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "dummy", GEMINI_CLI_TRUST_WORKSPACE: "true" }),
    home: () => ({
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
      }),
    }),
    tool: (name) => ({ name: `mcp_toolcell_${name}` }),
  },
  opencode: {
    api: chat,
    id: "opencode",
    command: [installed(`opencode-${PLATFORM}/bin/opencode`), "run", "go"],
    env: () => ({
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    }),
    home: (url) => ({
      ".config/opencode/opencode.json": JSON.stringify({
        model: "scripted/scripted",
        provider: {
          scripted: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: "dummy" },
            models: { scripted: {} },
          },
        },
      }),
    }),
    tool: (name) => ({ name: `toolcell_${name}` }),
  },
};
