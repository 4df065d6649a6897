// The 30 servers of npm with the most downloads a month whose job is files,
// computation or HTTP. Libraries, proxies, and servers that drive a browser, a database or another
// program are left out.

import fs from "node:fs";
import path from "node:path";
import { folderOf, lockOf, run, withKey } from "./support.mjs";

/** What Google's libraries keep of an application, and of a person who has signed in to it. */
const GOOGLE_APPLICATION = JSON.stringify({
  installed: { client_id: "a", client_secret: "b", project_id: "c", redirect_uris: ["http://localhost"] },
});
const SIGNED_IN = { access_token: "made-up", refresh_token: "made-up", token_type: "Bearer", expiry_date: 4e12 };

/** The answers of an MCP server that is reached over HTTP. */
function hostedServer({ body }) {
  const { id, method } = JSON.parse(body || "{}");
  const results = {
    initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" } },
    "tools/list": { tools: [{ name: "retrieve_balance", description: "The balance", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "12 EUR" }] },
  };
  return { jsonrpc: "2.0", id, result: results[method] };
}

/** How an argument names a secret. */
const secret = (name) => `\${${name}}`;

const official = (name) => `@modelcontextprotocol/server-${name}`;

const SERVERS = [
  {
    package: "@upstash/context7-mcp",
    downloads: 1425541,
    hosts: ["context7.com"],
    reply: { results: [{ id: "/a/b", title: "B", description: "A library", totalSnippets: 3 }] },
    call: ["resolve-library-id", { libraryName: "b", query: "how to start" }],
  },
  {
    package: official("filesystem"),
    downloads: 1133453,
    args: ["."],
    grants: ["--write", "."],
    call: ["edit_file", { path: "notes.txt", edits: [{ oldText: "one", newText: "two" }] }],
  },
  {
    package: official("sequential-thinking"),
    downloads: 297027,
    grants: ["--keep-alive"],
    before: [["sequentialthinking", { thought: "First", nextThoughtNeeded: true, thoughtNumber: 1, totalThoughts: 2 }]],
    call: ["sequentialthinking", { thought: "Second", nextThoughtNeeded: false, thoughtNumber: 2, totalThoughts: 2 }],
  },
  {
    package: "@azure-devops/mcp",
    downloads: 286048,
    args: ["acme", "--authentication", "envvar"],
    ...withKey("ADO_MCP_AUTH_TOKEN", "dev.azure.com"),
    call: ["core_list_projects", {}],
  },
  {
    package: "@supabase/mcp-server-supabase",
    downloads: 283780,
    ...withKey("SUPABASE_ACCESS_TOKEN", ["api.supabase.com", "supabase.com"]),
    reply: ({ url }) =>
      url.includes("graphql") ? { data: { schema: "type Query { a: String }" } } : [{ id: "a", slug: "a", name: "Acme" }],
    call: ["list_organizations", {}],
  },
  {
    package: official("github"),
    downloads: 280864,
    ...withKey("GITHUB_PERSONAL_ACCESS_TOKEN", "api.github.com"),
    reply: { number: 1, title: "Crème brûlée" },
    call: ["get_issue", { owner: "a", repo: "b", issue_number: 1 }],
  },
  {
    package: official("memory"),
    downloads: 261331,
    grants: ["--store"],
    before: [["create_entities", { entities: [{ name: "tea", entityType: "drink", observations: ["is hot"] }] }]],
    call: ["search_nodes", { query: "hot" }],
  },
  { package: official("everything"), downloads: 244826, call: ["get-tiny-image", {}] },
  {
    package: "@notionhq/notion-mcp-server",
    downloads: 239565,
    ...withKey("NOTION_TOKEN", "api.notion.com"),
    reply: { object: "list", results: [] },
    call: ["API-post-search", { query: "plans" }],
  },
  {
    package: official("google-maps"),
    downloads: 207113,
    ...withKey("GOOGLE_MAPS_API_KEY", "maps.googleapis.com", "query:key"),
    reply: { status: "OK", results: [{ geometry: { location: { lat: 1, lng: 2 } }, formatted_address: "A", place_id: "b" }] },
    call: ["maps_geocode", { address: "1 Main Street" }],
  },
  {
    package: "@gongrzhe/server-gmail-autoauth-mcp",
    downloads: 199486,
    env: { GMAIL_OAUTH_PATH: "application.json", GMAIL_CREDENTIALS_PATH: "person.json" },
    files: { "application.json": GOOGLE_APPLICATION, "person.json": JSON.stringify(SIGNED_IN) },
    hosts: ["gmail.googleapis.com"],
    grants: ["--read", "."],
    reply: { labels: [{ id: "INBOX", name: "INBOX", type: "system" }] },
    call: ["list_email_labels", {}],
  },
  {
    package: "@circleci/mcp-server-circleci",
    downloads: 195454,
    ...withKey("CIRCLECI_TOKEN", ["circleci.com", "api.circleci.com", "app.circleci.com"], "header:Circle-Token"),
    reply: { valid: true, errors: [], "output-yaml": "", "source-yaml": "" },
    call: ["config_helper", { params: { configFile: "version: 2.1" } }],
  },
  { package: "n8n-mcp", downloads: 186136, call: ["search_nodes", { query: "slack" }] },
  {
    package: "@stripe/mcp",
    downloads: 144352,
    // It checks how its key starts, so the secret is the rest.
    args: [`--api-key=rk_test_${secret("STRIPE_KEY")}`],
    ...withKey("STRIPE_KEY", "mcp.stripe.com"),
    reply: hostedServer,
    // Each call starts it afresh, and so greets the hosted server again.
    ignored: /^GET|initialize/,
    varies: /"id":\d+|"_meta":\{"progressToken":\d+\},/g,
    call: ["retrieve_balance", {}],
  },
  {
    package: "tavily-mcp",
    downloads: 138725,
    ...withKey("TAVILY_API_KEY", "api.tavily.com"),
    reply: { results: [{ title: "A", url: "https://example.com", content: "B" }] },
    call: ["tavily_search", { query: "rust" }],
  },
  {
    package: official("slack"),
    downloads: 136678,
    env: { SLACK_TEAM_ID: "T1" },
    ...withKey("SLACK_BOT_TOKEN", "slack.com"),
    reply: { ok: true, ts: "1" },
    call: ["slack_post_message", { channel_id: "C1", text: "Hello" }],
  },
  {
    package: "@zereight/mcp-gitlab",
    downloads: 135248,
    ...withKey("GITLAB_PERSONAL_ACCESS_TOKEN", "gitlab.com", "header:Private-Token"),
    reply: [],
    call: ["list_issues", { project_id: "1" }],
  },
  {
    package: "firecrawl-mcp",
    downloads: 128690,
    ...withKey("FIRECRAWL_API_KEY", "api.firecrawl.dev"),
    reply: { success: true, links: [{ url: "https://example.com/a" }] },
    call: ["firecrawl_map", { url: "https://example.com" }],
  },
  {
    package: official("brave-search"),
    downloads: 102411,
    ...withKey("BRAVE_API_KEY", "api.search.brave.com", "header:X-Subscription-Token"),
    reply: { web: { results: [{ title: "A", description: "B", url: "https://example.com" }] } },
    call: ["brave_web_search", { query: "rust" }],
  },
  {
    package: "@sentry/mcp-server",
    downloads: 94958,
    ...withKey("SENTRY_ACCESS_TOKEN", "sentry.io"),
    reply: ({ url }) => (url.includes("regions") ? { regions: [{ name: "us", url: "https://sentry.io" }] } : []),
    call: ["find_organizations", {}],
  },
  {
    package: "@launchdarkly/mcp-server",
    downloads: 93663,
    args: ["start", "--api-key", secret("LAUNCHDARKLY_KEY")],
    ...withKey("LAUNCHDARKLY_KEY", "app.launchdarkly.com"),
    reply: { items: [], _links: {} },
    call: ["list-feature-flags", { request: { projectKey: "a" } }],
  },
  { package: "mcp-hello-world", downloads: 93352, call: ["add", { a: 2, b: 3 }] },
  {
    package: "figma-developer-mcp",
    downloads: 83826,
    args: ["--stdio"],
    ...withKey("FIGMA_API_KEY", "api.figma.com", "header:X-Figma-Token"),
    reply: { name: "A", components: {}, componentSets: {}, styles: {}, document: { children: [{ id: "1", name: "B", type: "FRAME" }] } },
    call: ["get_figma_data", { fileKey: "abc" }],
  },
  { package: "@mastra/mcp-docs-server", downloads: 75559, call: ["mastraDocs", { paths: ["docs/"] }] },
  {
    package: "@winor30/mcp-server-datadog",
    downloads: 68713,
    secrets: ["DATADOG_API_KEY", "DATADOG_APP_KEY"],
    hosts: ["api.datadoghq.com"],
    grants: ["DATADOG_API_KEY=header:DD-API-KEY", "DATADOG_APP_KEY=header:DD-APPLICATION-KEY"].flatMap((place) => ["--secret-place", place]),
    reply: { dashboards: [{ id: "a", title: "B" }] },
    call: ["list_dashboards", {}],
  },
  {
    package: "@antv/mcp-server-chart",
    downloads: 67547,
    hosts: ["antv-studio.alipay.com"],
    reply: { success: true, resultObj: "https://example.com/chart.png" },
    call: ["generate_bar_chart", { data: [{ category: "a", value: 1 }] }],
  },
  {
    package: "@dynatrace-oss/dynatrace-mcp-server",
    downloads: 65473,
    env: { DT_ENVIRONMENT: "https://abc.apps.dynatrace.com" },
    ...withKey("DT_PLATFORM_TOKEN", "abc.apps.dynatrace.com"),
    call: ["get_environment_info", {}],
  },
  {
    package: "@cocal/google-calendar-mcp",
    downloads: 63237,
    env: { GOOGLE_OAUTH_CREDENTIALS: "application.json", GOOGLE_CALENDAR_MCP_TOKEN_PATH: "person.json" },
    files: { "application.json": GOOGLE_APPLICATION, "person.json": JSON.stringify({ normal: SIGNED_IN }) },
    hosts: ["www.googleapis.com"],
    grants: ["--write", "."],
    reply: { event: { 1: { background: "#fff", foreground: "#000" } }, calendar: {} },
    call: ["list-colors", {}],
  },
  {
    package: "@hubspot/mcp-server",
    downloads: 54177,
    ...withKey("PRIVATE_APP_ACCESS_TOKEN", "api.hubspot.com"),
    reply: { results: [] },
    call: ["hubspot-list-objects", { objectType: "contacts" }],
  },
  {
    package: "@perplexity-ai/mcp-server",
    downloads: 53608,
    ...withKey("PERPLEXITY_API_KEY", "api.perplexity.ai"),
    reply: { results: [{ title: "A", url: "https://example.com", snippet: "B" }] },
    call: ["perplexity_search", { query: "rust" }],
  },
];

async function installNatively(server) {
  const folder = folderOf(server, "native");
  const manifest = { dependencies: { [server.package]: versionOf(server) } };
  const lock = { lockfileVersion: 3, packages: { "": manifest, ...lockOf(server).packages } };
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify(manifest));
  fs.writeFileSync(path.join(folder, "package-lock.json"), JSON.stringify(lock));
  return run("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: folder });
}

function nativeCommand(server) {
  const folder = path.join(folderOf(server, "native"), "node_modules", server.package);
  const manifest = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
  const programs = typeof manifest.bin === "string" ? { only: manifest.bin } : manifest.bin;
  const program = programs[server.program ?? path.basename(server.package)] ?? Object.values(programs)[0];
  return [process.execPath, path.join(folder, program)];
}

const versionOf = (server) => lockOf(server)?.packages[`node_modules/${server.package}`].version;

export const NPM = { prefix: "npm:", servers: SERVERS, installNatively, nativeCommand, versionOf };
