// The servers that `compare` tries: the 30 of npm with the most downloads a month whose job is files,
// computation or HTTP. Libraries, proxies, and servers that drive a browser, a database or another
// program are left out.
//
// `secrets` are bound to `hosts`, which a mock stands in for. It answers every request with `reply`.

const official = (name) => `@modelcontextprotocol/server-${name}`;

export const SERVERS = [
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
    call: ["sequentialthinking", { thought: "First", nextThoughtNeeded: true, thoughtNumber: 1, totalThoughts: 2 }],
  },
  { package: "@azure-devops/mcp", downloads: 286048 },
  { package: "@supabase/mcp-server-supabase", downloads: 283780 },
  { package: official("github"), downloads: 280864 },
  { package: official("memory"), downloads: 261331 },
  { package: official("everything"), downloads: 244826 },
  { package: "@notionhq/notion-mcp-server", downloads: 239565 },
  { package: official("google-maps"), downloads: 207113 },
  { package: "@gongrzhe/server-gmail-autoauth-mcp", downloads: 199486 },
  { package: "@circleci/mcp-server-circleci", downloads: 195454 },
  { package: "n8n-mcp", downloads: 186136 },
  { package: "@stripe/mcp", downloads: 144352 },
  { package: "tavily-mcp", downloads: 138725 },
  { package: official("slack"), downloads: 136678 },
  { package: "@zereight/mcp-gitlab", downloads: 135248 },
  { package: "firecrawl-mcp", downloads: 128690 },
  { package: official("brave-search"), downloads: 102411 },
  { package: "@sentry/mcp-server", downloads: 94958 },
  { package: "@launchdarkly/mcp-server", downloads: 93663 },
  { package: "mcp-hello-world", downloads: 93352 },
  { package: "figma-developer-mcp", downloads: 83826 },
  { package: "@mastra/mcp-docs-server", downloads: 75559 },
  { package: "@winor30/mcp-server-datadog", downloads: 68713 },
  { package: "@antv/mcp-server-chart", downloads: 67547 },
  { package: "@dynatrace-oss/dynatrace-mcp-server", downloads: 65473 },
  { package: "@cocal/google-calendar-mcp", downloads: 63237 },
  { package: "@hubspot/mcp-server", downloads: 54177 },
  { package: "@perplexity-ai/mcp-server", downloads: 53608 },
];
