// An npm registry on loopback for the scope `@mock`, and the test server as a package.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { listen, SOURCES, writeFiles } from "./support.mjs";

export const KIT = fs.readFileSync(path.join(SOURCES, "server/main.mjs"), "utf8");

function pack(files) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "toolcell-package-"));
  writeFiles(path.join(folder, "package"), files);
  const tarball = execFileSync("tar", ["-cz", "package"], { cwd: folder });
  fs.rmSync(folder, { recursive: true });
  return tarball;
}

export async function startRegistry() {
  const answers = new Map();
  const packages = new Map();
  const host = await listen((request, response) => {
    const answer = answers.get(decodeURIComponent(request.url));
    response.writeHead(answer ? 200 : 404, { "cache-control": "no-store" }).end(answer ?? "{}");
  });
  return {
    /** Makes `project` look there. */
    useIn(project) {
      project.options.env["npm_config_@mock:registry"] = `http://${host}`;
      return project;
    },
    /** `program` is the text of its `main.mjs`. */
    publish(shortName, program, fields = {}, files = {}) {
      const name = `@mock/${shortName}`;
      const manifest = { name, version: "1.0.0", bin: "main.mjs", ...fields };
      const tarball = pack({ "package.json": JSON.stringify(manifest), "main.mjs": program, ...files });
      const route = `/${name}/-/${shortName}-${manifest.version}.tgz`;
      const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
      const dist = { tarball: `http://${host}${route}`, integrity };
      const versions = { ...packages.get(name), [manifest.version]: { ...manifest, dist } };
      packages.set(name, versions);
      answers.set(route, tarball);
      answers.set(`/${name}`, JSON.stringify({ name, "dist-tags": { latest: manifest.version }, versions }));
    },
  };
}
