// What each yes grants, and what revoking leaves.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { button, component, panel, probe, Site, sees } from "./support.mjs";

const TEAM = '[tools.read_file]\nread = ["src"]\n';
const settingsPath = (site) => path.join(site.folder, "toolcell.toml");
const settings = (site) => fs.readFileSync(settingsPath(site), "utf8");

test("Allow stays within the team's choice, the rest takes its own yes, and neither changes the file", async () => {
  const site = new Site({ read_file: component("read_file") });
  fs.writeFileSync(settingsPath(site), TEAM);
  site.setFiles({ "src/a": "one", b: "two" });
  const reads = async (path) => (await site.outcome("read_file", { path })).ok;
  const page = await site.open("tools/read_file/grants");
  const [dialog, beyond] = [page.getByRole("dialog"), panel(page, "It would also like to")];
  await sees(beyond, "read .");
  await sees(panel(page, "It asks to"), "does not change toolcell.toml");
  await button(page, "Allow").click();
  await sees(panel(page, "It may"), "read src");
  await panel(page, "It asks to").waitFor({ state: "detached" });
  assert.deepEqual([await reads("src/a"), await reads("b")], [true, false]);

  await button(beyond, "Review wider access").dblclick();
  await button(dialog, "Cancel").click();
  await dialog.waitFor({ state: "detached" });
  assert.equal(await reads("b"), false);
  await button(beyond, "Review wider access").click();
  await sees(dialog, "read .");
  await button(dialog, "Grant wider access").click();
  await beyond.waitFor({ state: "detached" });
  assert.equal(await reads("b"), true);

  await button(page, "Revoke").click();
  await sees(dialog, "toolcell.toml and other people's approvals stay");
  await button(dialog, "Revoke").click();
  await sees(panel(page, "It may"), "Compute, and nothing else");
  assert.equal(await reads("src/a"), false);
  assert.equal(settings(site), TEAM);
});

test("a first approval says that it writes the file, and does", async () => {
  const site = new Site({ read_file: component("read_file") });
  const page = await site.open("tools/read_file/grants");
  await sees(panel(page, "It asks to"), "also written to toolcell.toml");
  assert.equal(await panel(page, "It would also like to").count(), 0);
  await button(page, "Allow").click();
  await sees(panel(page, "It may"), "read .");
  assert.match(settings(site), /read = \["\."\]/);
});

test("a long review opens at its start, and wider access that changed meanwhile is not granted", async () => {
  const read = Array.from({ length: 60 }, (_, index) => `folder${index}`);
  const site = new Site({ probe: probe({ manifest: { needs: { read } } }) });
  await site.grant("probe", "--read", "src");
  const page = await site.open("tools/probe/grants");
  const dialog = page.getByRole("dialog");
  await button(page, "Review wider access").click();
  assert.equal(await dialog.evaluate((box) => box.scrollHeight > box.clientHeight && box.scrollTop), 0);
  assert.equal(await dialog.getByRole("listitem").count(), read.length);
  site.add("probe", probe({ manifest: { needs: { write: ["."] } } }));
  await sees(page, "Approval lapsed");
  await button(dialog, "Grant wider access").click();
  await sees(page.getByRole("alert"), "nothing was granted");
  await sees(panel(page, "It may"), "Compute, and nothing else");
});
