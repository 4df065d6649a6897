// Questions that wait, and the console's own.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { button, component, go, panel, probe, run, Site, sees } from "./support.mjs";

const LINES = Array.from({ length: 5000 }, (_, index) => `<b>line ${index}</b>`);
const LONG = { path: "a.txt", content: `${LINES.join("\n")}\n` };

const tally = (page, name = /waiting$/) => page.getByRole("link", { name });

async function confirmingSite() {
  const site = new Site({ write_file: component("write_file") });
  await site.grant("write_file", "--write", ".", "--confirm", "diff");
  return site;
}

async function readFirst(page) {
  await tally(page).click();
  await page.getByRole("link", { name: "Read", exact: true }).first().click();
  await button(page, "Yes").waitFor();
}

/** Every line is there as text, in no box that hides any, and the buttons follow the last. */
async function showsAllLines(page) {
  const question = page.locator("pre.question");
  assert.ok((await question.textContent()).includes(LINES.map((line) => `+${line}`).join("\n")));
  assert.equal(await question.locator("*").count(), 0);
  assert.ok(await question.evaluate((pre) => pre.scrollHeight <= pre.clientHeight));
  const [text, yes] = [await question.boundingBox(), await button(page, "Yes").boundingBox()];
  assert.ok(yes.y >= text.y + text.height);
}

test("a waiting question is counted on every view and shown whole, and a yes lets its call through once", async () => {
  const site = await confirmingSite();
  const page = await site.open();
  assert.equal(await tally(page).count(), 0);
  assert.match((await site.error("write_file", LONG)).message, /must confirm/);
  for (const route of ["tools", "tools/write_file", "grants", "history"]) {
    await go(page, route);
    await tally(page, "1 question waiting").waitFor();
  }
  await readFirst(page);
  for (const fact of ["toolcell call", site.folder, site.workspace])
    await sees(panel(page, "write_file asks to change files").locator("dl"), fact);
  await showsAllLines(page);
  await button(page, "Yes").click();
  await sees(page, "No question is waiting");
  await tally(page).waitFor({ state: "detached" });
  assert.deepEqual(site.files(), {});

  await site.value("write_file", LONG);
  assert.deepEqual(site.files(), { "a.txt": LONG.content });
  await go(page, "history");
  await page.getByRole("button", { name: /created a.txt/ }).click();
  await sees(page.locator(".details dl"), /Confirmed by.*console/);
  site.setFiles({});
  assert.match((await site.error("write_file", LONG)).message, /must confirm/);
  assert.deepEqual(site.files(), {});
});

test("after a no the call does not go through", async () => {
  const site = await confirmingSite();
  const input = { path: "a.txt", content: "b" };
  await site.error("write_file", input);
  const page = await site.open();
  await readFirst(page);
  await button(page, "No").click();
  await sees(page, "No question is waiting");
  assert.match((await site.error("write_file", input)).message, /said no/);
  assert.deepEqual(site.files(), {});
});

test("a double click answers one question, once", async () => {
  const site = new Site({ probe: probe({ manifest: { dangerous: true } }) });
  const [first, second] = ["first", "second"].map((word) => ({ steps: [["print", word]] }));
  for (const input of [first, second]) await site.error("probe", input);
  const page = await site.open();
  const answers = [];
  page.on("request", (sent) => sent.method() === "POST" && sent.url().includes("/pending/") && answers.push(sent));
  await tally(page, "2 questions waiting").waitFor();
  await readFirst(page);
  await sees(panel(page, "probe asks to run"), "first");
  await button(page, "Yes").dblclick();
  await tally(page, "1 question waiting").waitFor();
  assert.equal(answers.length, 1);
  await site.value("probe", first);
  assert.match((await site.error("probe", second)).message, /must confirm/);
});

test("a question about access grants it on a yes, and not on a no", async () => {
  const site = new Site({ agreed: component("read_file"), declined: component("read_file") });
  site.setFiles({ "a.txt": "one" });
  const page = await site.open();
  for (const [tool, answer] of Object.entries({ agreed: "Yes", declined: "No" })) {
    await site.error(tool, { path: "a.txt" });
    await readFirst(page);
    await button(panel(page, `${tool} asks for access`), answer).click();
    await tally(page).waitFor({ state: "detached" });
    assert.equal((await site.outcome(tool, { path: "a.txt" })).ok, answer === "Yes");
  }
});

test("a question goes by itself once it expires or is answered elsewhere", async () => {
  const site = await confirmingSite();
  for (const name of ["a", "b"]) await site.error("write_file", { path: name, content: "b" });
  const [page, other] = [await site.open(), await site.open()];
  await readFirst(page);
  await readFirst(other);
  await button(other, "No").click();
  await sees(page, "That question has expired or been answered");
  assert.equal(await button(page, "Yes").count(), 0);

  await readFirst(page);
  const home = site.options.env.TOOLCELL_HOME;
  const name = `${page.url().split("/").at(-1)}.json`;
  const file = path.join(
    home,
    fs.readdirSync(home, { recursive: true }).find((file) => file.endsWith(name)),
  );
  const stored = JSON.parse(fs.readFileSync(file));
  stored.question.expires = new Date(Date.now() + 1000);
  fs.writeFileSync(`${file}.new`, JSON.stringify(stored));
  fs.renameSync(`${file}.new`, file);
  await sees(page, "No question is waiting");
  assert.equal(await tally(page).count(), 0);
});

test("the console's own question is shown whole, and only a yes makes the changes", async () => {
  const site = await confirmingSite();
  const page = await site.open("tools/write_file");
  for (const [answer, status, files] of [
    ["No", "Failed", {}],
    ["Yes", "Done", { "a.txt": LONG.content }],
  ]) {
    await run(page, LONG);
    await panel(page, "Confirm").waitFor();
    await showsAllLines(page);
    await button(page, answer).click();
    await sees(page.locator(".status"), status);
    assert.deepEqual(site.files(), files);
  }
});
