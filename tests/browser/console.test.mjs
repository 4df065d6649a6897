// The console, used as a person would.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { browser, button, card, component, drop, go, panel, probe, run, Site, sees } from "./support.mjs";

test("drop, allow, run, card, diff and undo", async () => {
  const site = new Site();
  site.setFiles({ "a.txt": "one\n-- two\n" });
  const page = await site.open();
  await sees(page, "No tools yet");
  await drop(page, "edit_file.wasm", component("edit_file"));
  await page.getByLabel("path", { exact: true }).fill("a.txt");
  await page.getByLabel("old", { exact: true }).fill("-- two");
  await page.getByLabel("new", { exact: true }).fill("++ three");
  await button(page, "Run").click();
  await card(page).locator("body[data-state=failed]").waitFor();
  await sees(panel(page, "Sent and refused"), "a.txt");

  await page.getByRole("link", { name: "Review" }).click();
  await sees(panel(page, "It asks to"), "read and write .");
  await button(page, "Allow").click();
  await sees(panel(page, "It may"), "read and write .");

  await page.getByRole("link", { name: "Try" }).click();
  await button(page, "Dry run").click();
  await sees(card(page).locator(".added"), "++ three");
  assert.deepEqual(site.files(), { "a.txt": "one\n-- two\n" });
  await button(page, "Run").click();
  await sees(panel(page, "What the model reads"), /Files:/);
  await sees(card(page).locator(".removed"), "-- two");
  assert.deepEqual(site.files(), { "a.txt": "one\n++ three\n" });

  await go(page, "history");
  await page.getByRole("button", { name: /modified a.txt/ }).click();
  await sees(page.locator(".added"), "++ three");
  site.setFiles({ "a.txt": "a later edit" });
  await button(page, "Undo").click();
  await sees(page.getByRole("alert"), "that would be lost");
  site.setFiles({ "a.txt": "one\n++ three\n" });
  await button(page, "Undo").click();
  await sees(page, "undone");
  assert.deepEqual(site.files(), { "a.txt": "one\n-- two\n" });
});

test("a drop replaces a tool only on a yes, and a bad file never lands", async () => {
  const site = new Site({ greet: component("greet") });
  const installed = () => fs.readFileSync(path.join(site.folder, "tools/greet.wasm"));
  const page = await site.open();
  await drop(page, "greet.wasm", Buffer.from("<html>"));
  await sees(page.getByRole("alert"), "it is a web page");
  await drop(page, "greet.wasm", component("list_files"));
  await button(page, "Cancel").click();
  await drop(page, "greet (1).wasm", component("greet"));
  await button(page, "Add").click();
  await sees(page, "Added greet_1");
  assert.ok(installed().equals(component("greet")));
  await drop(page, "greet.wasm", component("list_files"));
  await button(page, "Replace").click();
  await sees(page, "Added greet.");
  assert.ok(installed().equals(component("list_files")));
});

test("the page follows the folder and other processes, and works by keyboard", async () => {
  const site = new Site({ greet: component("greet") });
  const page = await site.open();
  site.add("broken", "");
  site.add("list_files", component("list_files"));
  await sees(panel(page, "Problems"), "copy or build it again");
  await sees(page, "list_files");
  await page.keyboard.press("/");
  await page.keyboard.type("gree");
  await page.getByText("list_files").waitFor({ state: "detached" });
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.getByLabel("name", { exact: true }).pressSequentially("keys");
  await page.keyboard.press("Control+Enter");
  await sees(panel(page, "What the model reads"), "keys");

  await go(page, "history");
  await site.outcome("list_files", {});
  await sees(page.getByRole("list", { name: "Calls" }), "refused");
  await button(page, "Changed files").click();
  await sees(page, "No call matches");
  site.console.kill();
  await sees(page, "toolcell has stopped");
});

test("a replaced tool shows what changed, and an offer cannot change under a click", async () => {
  const asking = (needs) => probe({ manifest: { needs } });
  const site = new Site({ probe: asking({ read: ["src"] }) });
  await site.grant("probe", "--read", "src");
  const page = await site.open("tools/probe/grants");
  await sees(panel(page, "It may"), "read src");
  site.add("probe", asking({ net: ["example.com"] }));
  await sees(page, "It now asks to send requests to example.com");
  site.add("probe", asking({ write: ["."] }));
  await sees(page, "This offer has changed");
  assert.ok(await button(page, "Allow").isDisabled());
  await button(page, "Show the new one").click();
  await button(page, "Allow").click();
  await sees(panel(page, "It may"), "read src");
  await sees(panel(page, "It would also like to"), "read and write .");

  await page.getByLabel("What to grant").fill("../outside");
  await button(page, "Review").click();
  await sees(page, "is not inside the workspace");
  await page.getByLabel("What to grant").fill(".env");
  await button(page, "Review").click();
  await button(page.getByRole("dialog"), "Allow").click();
  await sees(panel(page, "It may"), "read .env");
  await button(page, "Revoke").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await sees(panel(page, "It may"), "Compute, and nothing else");
});

test("a tool that needs nothing waits for approval only if it has a card", async () => {
  const site = new Site({ plain: probe({}), carded: probe({ manifest: { card: "<p>" } }) });
  const page = await site.open("tools/carded/grants");
  await button(page, "Approve").click();
  await button(page, "Revoke").waitFor();
  await panel(page, "It asks to").waitFor({ state: "detached" });
  await Promise.all([page.waitForResponse("**/plain/review"), go(page, "tools/plain/grants")]);
  await sees(panel(page, "It may"), "Compute, and nothing else");
  assert.equal(await page.getByRole("button", { name: /Approve|Revoke/ }).count(), 0);
});

test("a dropped typed component gives several tools, which share their grants and show their origin", async () => {
  const site = new Site();
  site.setFiles({ "t.wasm": component("typed") });
  const page = await site.open();
  await drop(page, "t.wasm", component("typed"));
  await page.getByRole("heading", { name: /^t_/ }).waitFor();
  await go(page, "tools/t_count/grants");
  await page.getByLabel("What to grant").fill("src");
  await button(page, "Review").click();
  await sees(page.getByRole("dialog"), /every tool in tools.t.wasm:.*t_greet/);
  await button(page.getByRole("dialog"), "Allow").click();
  await go(page, "tools/t_greet/about");
  await sees(panel(page, "Facts"), "read src");
  await sees(panel(page, "Facts"), "A file put into tools/");
  await site.succeed(["add", path.join(site.workspace, "t.wasm"), "--name", "u", "--yes"]);
  await go(page, "tools/u_greet/about");
  await sees(panel(page, "Facts"), "Pinned in toolcell.toml");
});

test("the form follows nested objects, arrays, enums and defaults", async () => {
  const properties = {
    mode: { enum: ["fast", "slow"], default: "slow" },
    note: { type: ["string", "null"] },
    size: { $ref: "#/$defs/size" },
    tags: { type: "array", items: { type: "integer" } },
    extra: {},
  };
  const size = {
    type: "object",
    properties: { width: { type: "number" }, exact: { type: "boolean" } },
    required: ["width"],
  };
  const site = new Site({ probe: probe({ schema: { type: "object", properties, $defs: { size } } }) });
  const page = await site.open("tools/probe");
  await button(page, "Set size").click();
  await page.getByLabel("width").fill("1.5");
  await page.getByLabel("exact").check();
  for (const number of [1, 2, 3]) {
    await button(page, "Add to tags").click();
    await page.getByLabel(`tags ${number}`, { exact: true }).fill(`${number}0`);
  }
  await button(page, "Remove tags 1").click();
  assert.equal(await page.getByLabel("tags 1", { exact: true }).inputValue(), "20");
  await page.getByLabel("extra").fill("[null]");
  await button(page, "JSON").click();
  const typed = JSON.parse(await page.getByLabel("Input as JSON").inputValue());
  assert.deepEqual(typed, { mode: "slow", size: { width: 1.5, exact: true }, tags: [20, 30], extra: [null] });

  await page.getByLabel("Input as JSON").fill("{");
  await button(page, "Run").click();
  await sees(page, "The input is not a JSON object");
  await run(page, { mode: "other" });
  await sees(card(page), "Failed: invalid input");
  await button(page, "Form").click();
  await page.getByLabel("mode", { exact: true }).selectOption("fast");
  await button(page, "Run").click();
  await card(page).locator("body[data-state=done]").waitFor();
});

test("a call shows its question, its progress and its logs, and can be cancelled", async () => {
  const site = new Site({ probe: probe({ manifest: { dangerous: true } }) });
  const page = await site.open("tools/probe");
  await run(page, {
    steps: [
      ["print", "a log line"],
      ["progress", 1, 4, "a quarter"],
      ["sleep", 25_000],
    ],
  });
  await button(panel(page, "Confirm"), "Yes").click();
  await sees(page.locator(".status"), "a quarter");
  await card(page).locator("body[data-state=running]").waitFor();
  await button(page, "Cancel").click();
  await sees(card(page), "The call was cancelled");
  await sees(panel(page, "Logs"), "a log line");
});

test("no view is wider than a narrow window", async () => {
  const site = new Site({ edit_file: component("edit_file") });
  await site.outcome("edit_file", { path: `${"long/".repeat(40)}a`, old: "a", new: "b" });
  const page = await site.open("", { viewport: { width: 360, height: 700 } });
  const views = {
    tools: "1 tool",
    "tools/edit_file": "Dry run",
    "tools/edit_file/grants": "Lately refused",
    "tools/edit_file/about": "Limits",
    grants: "Asking",
    history: "in this project",
    questions: "asks for access",
  };
  for (const [route, text] of Object.entries(views)) {
    await go(page, route);
    await sees(page, text);
    const overflowing = (all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.className);
    assert.deepEqual(await page.locator("html, .top, main, .split, .panel").evaluateAll(overflowing), [], route);
  }
});

test("the token leaves the address and survives a reload, and without it the console is locked", async () => {
  const site = new Site();
  const page = await site.open();
  assert.doesNotMatch(page.url(), /token/);
  await page.reload();
  await sees(page, "No tools yet");
  const other = await browser.newPage();
  await other.goto(page.url());
  await sees(other, "The console is locked");
  await other.goto(site.url);
  await sees(other, "No tools yet");
});
