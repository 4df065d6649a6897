// A scratch project, its console, and Chromium.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { Project } from "../authoring/typescript/support.mjs";

export const BINARY = path.resolve(process.env.TOOLCELL_BIN);
/** Where building the Rust tests leaves the examples and the probe. */
const GUESTS = path.join(BINARY, "../../guests/wasm32-wasip2/guest");

const executablePath = process.env.PATH.split(path.delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => path.join(folder, name)))
  .find(fs.existsSync);
assert.ok(executablePath, "put chromium on PATH");
export const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

/** @param {string} name */
export const component = (name) => fs.readFileSync(path.join(GUESTS, `${name}.wasm`));

/** The probe, saying of itself what `profile` says. @param {object} profile */
export function probe(profile) {
  const wasm = component("probe");
  const start = wasm.indexOf('{"unpatched profile":1}');
  wasm.fill(" ", start, start + 16384).write(JSON.stringify(profile), start, 16384);
  return wasm;
}

export class Site extends Project {
  /** @param {Record<string, Buffer>} tools */
  constructor(tools = {}) {
    // Hooks run in order, and a server that still ran would write to the folder as it is removed.
    let stop;
    after(() => stop());
    super();
    /** The MCP clients whose servers use this site. @type {{close(): Promise<void>}[]} */
    this.clients = [];
    stop = async () => {
      for (const client of this.clients) await client.close();
      if (this.console?.kill("SIGKILL")) await once(this.console, "exit");
    };
    for (const [name, wasm] of Object.entries(tools)) this.add(name, wasm);
  }

  /** @param {string} name @param {Buffer | string} wasm */
  add(name, wasm) {
    fs.writeFileSync(path.join(this.folder, "tools", `${name}.wasm`), wasm);
  }

  /** Starts `toolcell ui`, and returns its address. */
  async start() {
    const args = ["--workspace", this.workspace, "ui", "--no-open"];
    this.console = spawn(BINARY, args, { ...this.options, stdio: ["ignore", "pipe", "ignore"] });
    [this.url] = await once(readline.createInterface(this.console.stdout), "line");
    return this.url;
  }

  /**
   * Opens the console at `route`. The test fails if the page throws or asks another server for anything.
   * @returns {Promise<import("playwright-core").Page>}
   */
  async open(route = "", options = {}) {
    const url = this.url ?? (await this.start());
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
    const faults = [];
    page.setDefaultTimeout(90_000);
    page.on("pageerror", (error) => error.stack?.includes("/page.js") && faults.push(error.stack));
    page.on("response", (response) => {
      if (!response.url().startsWith(new URL(url).origin)) faults.push(response.url());
    });
    after(async () => {
      await page.close();
      assert.deepEqual(faults, []);
    });
    await page.goto(url);
    await page.getByRole("navigation", { name: "Sections" }).waitFor();
    await go(page, route);
    return page;
  }
}

/** @param {import("playwright-core").Page} page @param {string} route */
export const go = (page, route) => page.evaluate((route) => location.assign(`#/${route}`), route);
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const panel = (page, name) => page.getByRole("region", { name, exact: true });
export const card = (page) => page.frameLocator("iframe.card").frameLocator("iframe");
/** Waits until `text` is shown. */
export const sees = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();

/** Runs the open tool on `input`, typed as JSON. */
export async function run(page, input, how = "Run") {
  await button(panel(page, "Input"), "JSON").click();
  await page.getByLabel("Input as JSON").fill(JSON.stringify(input));
  await button(page, how).click();
}

/** @param {string} name @param {Buffer} bytes */
export async function drop(page, name, bytes) {
  const dataTransfer = await page.evaluateHandle(
    ([name, base64]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
      return transfer;
    },
    [name, bytes.toString("base64")],
  );
  await page.dispatchEvent("body", "dragover", { dataTransfer });
  await sees(page, "Drop to add");
  await page.dispatchEvent("body", "drop", { dataTransfer });
}
