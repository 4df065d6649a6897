// Who made a call, and whether it ended.

import assert from "node:assert/strict";
import { test } from "node:test";
import { listen } from "../authoring/typescript/support.mjs";
import { probe, Site, sees } from "./support.mjs";

test("a call shows its client and its conversation as text, and no confirmation that it lacked", async () => {
  const site = new Site({ probe: probe({}) });
  await site.value("probe", { steps: [] }, "--conversation", "<i>chat</i>");
  const page = await site.open("history");
  await page.getByRole("button", { name: /probe.*toolcell call/ }).click();
  const facts = await page.locator(".details dl > *").allTextContents();
  assert.deepEqual(facts, ["Called by", "toolcell call", "Conversation", "<i>chat</i>"]);
});

test("a call looks successful only once it has ended", async () => {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const host = await listen((_, response) => released.then(() => response.end()));
  const site = new Site({ probe: probe({}) });
  await site.grant("probe", "--net", `http://${host}`);
  const page = await site.open("history");
  const call = site.value("probe", { steps: [["http", { method: "POST", url: `http://${host}/` }]] });
  await page.getByRole("button", { name: /unfinished/ }).click();
  await sees(page, "It is still running, or its process was killed");
  assert.equal(await page.locator(".call .dot.good").count(), 0);
  assert.equal(await page.getByText("sent nothing").count(), 0);
  release();
  await call;
  await page.locator(".call .dot.good").waitFor();
  assert.equal(await page.getByText(/unfinished|still running/).count(), 0);
});
