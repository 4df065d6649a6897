// Prints how long the console takes with 500 tools and 100,000 calls. It judges nothing.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { probe, Site } from "./support.mjs";

const [TOOLS, CALLS, ROUNDS] = [500, 100_000, 7];

/** Copies the one recorded call, under new ids and other tools' names. */
const MULTIPLY = `
import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as database:
    database.execute("""
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${CALLS - 1})
        INSERT INTO calls SELECT printf('%012x', i), time, 'tool_' || (i % ${TOOLS}), failed, changed, refused,
            json_set(entry, '$.id', printf('%012x', i), '$.tool', 'tool_' || (i % ${TOOLS}))
        FROM n, (SELECT * FROM calls LIMIT 1)""")`;

/** In the page: does each step, and times it to the frame in which its `until` selector first matches. */
async function timeSteps(steps) {
  const times = [];
  for (const { hash, click, type, text, until } of steps) {
    const started = performance.now();
    if (hash) location.hash = hash;
    if (click) [...document.querySelectorAll("button")].find((button) => button.textContent === click).click();
    if (type) Object.assign(document.querySelector(type), { value: text }).dispatchEvent(new Event("input"));
    do await new Promise(requestAnimationFrame);
    while (!document.querySelector(until));
    await new Promise((resolve) => setTimeout(resolve));
    times.push(performance.now() - started);
  }
  return times;
}

const STEPS = {
  "search the tools": { type: ".search input", text: "tool_499", until: ".groups section:only-child a:only-of-type" },
  "clear the search": { type: ".search input", text: "", until: ".groups a + a" },
  "open a tool": { hash: "/tools/tool_250", until: ".try" },
  "open Grants": { hash: "/grants", until: ".access" },
  "open History": { hash: "/history", until: ".call" },
  "turn to an older page": { click: "Older", until: `[data-call="${(CALLS - 60).toString(16).padStart(12, "0")}"]` },
  "search every call for a path that none has": { type: "[aria-label=Path]", text: "absent", until: ".empty" },
};

test("measure", async () => {
  const site = new Site();
  const wasm = probe({ description: "Does as it is told. ".repeat(10), manifest: { needs: { read: ["."] } } });
  site.add("tool_0", wasm);
  site.setFiles({ "src/a.txt": "" });
  await site.grant("tool_0", "--read", ".");
  await site.value("tool_0", { steps: [["read", "src/a.txt"]] });
  for (let index = 1; index < TOOLS; index++) site.add(`tool_${index}`, wasm);
  await site.succeed(["list"]);
  const home = site.options.env.TOOLCELL_HOME;
  const database = fs.readdirSync(home, { recursive: true }).find((file) => file.endsWith(".db"));
  execFileSync("python3", ["-c", MULTIPLY, path.join(home, database)]);

  const page = await site.open();
  const hasAll = (all) => document.querySelectorAll(".groups a").length === all && performance.now();
  await page.waitForFunction(hasAll, TOOLS);
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    await page.goto("about:blank");
    await page.goto(site.url, { waitUntil: "commit" });
    const load = await (await page.waitForFunction(hasAll, TOOLS)).jsonValue();
    rounds.push([load, ...(await page.evaluate(timeSteps, Object.values(STEPS)))]);
  }
  for (const [index, name] of ["load the page", ...Object.keys(STEPS)].entries()) {
    const times = rounds.map((round) => round[index]).sort((a, b) => a - b);
    console.log(`${name}: ${times[ROUNDS >> 1].toFixed(0)} ms`);
  }
});
