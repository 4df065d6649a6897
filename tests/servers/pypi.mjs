// The 12 servers of PyPI with the most downloads whose job is files, computation or HTTP, by their rank among
// all packages. Libraries, proxies, packages that only forward to a new name, and servers that drive a browser,
// a database or another program are left out.

import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { folderOf, lockOf, run, withKey } from "./support.mjs";

const VENV = fileURLToPath(new URL("../../.venv", import.meta.url));
const PYTHON = path.join(VENV, "python3.14/bin/python");

/** AWS signs each request with the key, which a placeholder cannot stand for. So the key is in a granted file. */
const withAws = (...hosts) => ({
  env: { AWS_SHARED_CREDENTIALS_FILE: "aws.ini", AWS_REGION: "us-east-1" },
  files: { "aws.ini": "[default]\naws_access_key_id = made-up\naws_secret_access_key = made-up\n" },
  grants: ["--read", "."],
  hosts,
});

const PAGE = `<html><head><title>Buckets</title></head><body><nav>Menu</nav><main><article><h1>Buckets</h1>
<p>A bucket holds <b>objects</b>, and each has a <a href="/keys">key</a>. This is enough text to count as the page's own.</p>
<ul><li>Café</li><li>Two</li></ul></article></main></body></html>`;

/** One page that says "one". */
function makePdf() {
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    "<</Type/Pages/Kids[3 0 R]/Count 1>>",
    "<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
    "<</Length 29>>\nstream\nBT /F 9 Tf 9 9 Td (one) Tj ET\nendstream",
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
  ];
  let [text, offsets] = ["%PDF-1.4\n", ""];
  for (const [index, object] of objects.entries()) {
    offsets += `${String(text.length).padStart(10, "0")} 00000 n \n`;
    text += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${text}xref\n1 5\n${offsets}trailer\n<</Root 1 0 R/Size 6>>\nstartxref\n${text.length}\n%%EOF\n`;
}

const AWS_API = "awslabs.aws-api-mcp-server";

const SERVERS = [
  {
    package: "awslabs.aws-documentation-mcp-server",
    rank: 4204,
    hosts: ["docs.aws.amazon.com"],
    reply: PAGE,
    varies: /session=[\w-]+/g,
    call: ["read_documentation", { url: "https://docs.aws.amazon.com/s3/buckets.html" }],
  },
  {
    package: "mcp-server-fetch",
    rank: 4216,
    args: ["--allow-private-ips"],
    hosts: ["mock.example.com"],
    reply: ({ url }) => (url === "/robots.txt" ? "User-agent: *\nAllow: /\n" : PAGE),
    call: ["fetch", { url: "https://mock.example.com/buckets" }],
  },
  {
    package: "mcp-atlassian",
    rank: 4297,
    env: { JIRA_URL: "https://jira.example.com" },
    ...withKey("JIRA_PERSONAL_TOKEN", "jira.example.com"),
    reply: ({ url }) => (url.includes("/issue/") ? { id: "1", key: "AB-1", fields: { summary: "One" } } : []),
    // It joins a set.
    unordered: /(\w+,){5,}\w+/g,
    call: ["jira_get_issue", { issue_key: "AB-1" }],
  },
  {
    package: "office-word-mcp-server",
    rank: 4359,
    grants: ["--write", "."],
    before: [
      ["create_document", { filename: "a.docx" }],
      ["add_paragraph", { filename: "a.docx", text: "Café <one>" }],
    ],
    call: ["get_document_text", { filename: "a.docx" }],
  },
  {
    package: "excel-mcp-server",
    rank: 4613,
    args: ["stdio", "--allow-dir", "."],
    grants: ["--write", "."],
    before: [
      ["create_workbook", { path: "a.xlsx" }],
      ["write_range", { path: "a.xlsx", sheet: "Sheet1", at: "A1", rows: [["Café", 2.5]] }],
    ],
    call: ["read_range", { path: "a.xlsx", sheet: "Sheet1" }],
  },
  {
    package: "pdf-tools-mcp",
    rank: 4679,
    args: ["--workspace_path", "."],
    // Natively, the mcp of its day does not load with the lock's pydantic.
    natively: { pydantic: { version: "2.13.5" }, "pydantic-core": { version: "2.46.5" } },
    files: { "a.pdf": makePdf() },
    grants: ["--write", ".", "--store"],
    call: ["read_pdf_pages", { pdf_file_path: "a.pdf" }],
  },
  {
    package: "awslabs.bedrock-kb-retrieval-mcp-server",
    rank: 6195,
    ...withAws("bedrock-agent.us-east-1.amazonaws.com"),
    reply: { knowledgeBaseSummaries: [] },
    call: ["ListKnowledgeBases", {}],
  },
  {
    package: AWS_API,
    rank: 6365,
    ...withAws("lambda.us-east-1.amazonaws.com", "servicereference.us-east-1.amazonaws.com"),
    // It changes to a folder of its own.
    env: { AWS_SHARED_CREDENTIALS_FILE: folderOf({ package: AWS_API }, "project/aws.ini"), AWS_REGION: "us-east-1" },
    grants: ["--read", ".", "--store"],
    reply: ({ url }) => (url === "/" ? [] : { Functions: [{ FunctionName: "one" }] }),
    ignored: /servicereference/,
    // It quotes its temporary folder, and the headers of the connection.
    varies: /\/[.\w-]*tmp(?=\/aws-api-mcp)|HTTPHeaders[^}]*/g,
    call: ["call_aws", { cli_command: "aws lambda list-functions" }],
  },
  {
    package: "awslabs.aws-location-mcp-server",
    rank: 6787,
    ...withAws("places.geo.us-east-1.amazonaws.com"),
    reply: { ResultItems: [{ PlaceId: "1", PlaceType: "Street", Title: "One", Position: [1.5, 2.5] }] },
    call: ["search_places", { query: "one" }],
  },
  {
    package: "office-powerpoint-mcp-server",
    rank: 7411,
    program: "ppt_mcp_server",
    grants: ["--write", ".", "--keep-alive"],
    before: [
      ["create_presentation", { id: "a" }],
      ["add_slide", { presentation_id: "a", layout_index: 1, title: "Café" }],
      ["save_presentation", { presentation_id: "a", file_path: "a.pptx" }],
      ["open_presentation", { id: "b", file_path: "a.pptx" }],
    ],
    call: ["extract_presentation_text", { presentation_id: "b" }],
  },
  {
    package: "mcp-server-time",
    rank: 7873,
    args: ["--local-timezone", "Europe/Paris"],
    call: ["convert_time", { source_timezone: "Europe/Paris", time: "12:00", target_timezone: "Asia/Kathmandu" }],
  },
  {
    package: "yfmcp",
    rank: 8382,
    hosts: ["query2.finance.yahoo.com"],
    reply: { quotes: [] },
    call: ["yfinance_search", { query: "one", search_type: "quotes" }],
  },
];

const canonical = (name) => name.toLowerCase().replace(/[-_.]+/g, "-");

async function installNatively(server) {
  const folder = folderOf(server, "native");
  const packages = { ...lockOf(server).packages, ...server.natively };
  const pins = Object.entries(packages).map(([name, { version }]) => `${name}==${version}`);
  const options = ["--no-deps", "--only-binary", ":all:", "--system-certs", "--python", PYTHON, "--target", folder];
  return run(path.join(VENV, "bin/uv"), ["pip", "install", ...options, ...pins], { cwd: folder });
}

function nativeCommand(server) {
  const folder = folderOf(server, "native");
  const wanted = canonical(server.program ?? server.package);
  const start = `${server.package.replace(/[-.]/g, "_")}-`;
  const own = fs.readdirSync(folder).find((name) => name.toLowerCase().startsWith(start));
  const programs = fs.readFileSync(path.join(folder, own, "entry_points.txt"), "utf8").match(/^\S+(?= =)/gm);
  const program = path.join(folder, "bin", programs.find((name) => canonical(name) === wanted) ?? programs[0]);
  const launch = "import runpy, sys; sys.path.append(sys.argv[1]); del sys.argv[:2]; runpy.run_path(sys.argv[0], None, '__main__')";
  return [PYTHON, "-I", "-c", launch, folder, program];
}

const versionOf = (server) => lockOf(server)?.packages[canonical(server.package)].version;

export const PYPI = { prefix: "pypi:", servers: SERVERS, installNatively, nativeCommand, versionOf };
