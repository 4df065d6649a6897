// Photographs every view, light, dark and narrow, into the folder that SCREENSHOTS names.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { button, card, component, go, panel, probe, run, Site, sees } from "./support.mjs";

const FOLDER = process.env.SCREENSHOTS;
assert.ok(FOLDER, "set SCREENSHOTS to a folder");

const EXAMPLES =
  "deploy_run edit_file fetch_url github_issues greet list_files read_file replace_in_files repo_search write_file";
const LOOKS = {
  light: { colorScheme: "light", viewport: { width: 1440, height: 940 } },
  dark: { colorScheme: "dark", viewport: { width: 1440, height: 940 } },
  narrow: { colorScheme: "light", viewport: { width: 390, height: 940 } },
};
const FILES = {
  "src/cart.ts": `import { fetchPrice } from "./prices";

export async function total(items: Item[]) {
  let sum = 0;
  for (const item of items) {
    sum += await fetchPrice(item.sku);
  }
  return sum;
}
`,
  "src/prices.ts": `export async function fetchPrice(sku: string) {
  const row = await catalog.find(sku);
  return row.cents;
}
`,
};
const NESTED = {
  type: "object",
  required: ["region", "window"],
  properties: {
    region: { enum: ["europe", "americas"], description: "Where the orders were placed." },
    window: {
      type: "object",
      required: ["days"],
      properties: { days: { type: "integer", default: 7 }, weekends: { type: "boolean" } },
    },
    skus: { type: "array", items: { type: "string" }, default: ["A-100", "B-220"] },
  },
};

function report(needs) {
  const rows = [
    { sku: "A-100", product: "Kettle", sold: 412 },
    { sku: "B-220", product: "Teapot", sold: 97 },
  ];
  const steps = [
    ["print", "read 2 partitions"],
    ["return", { products: rows, currency: "EUR" }],
  ];
  return probe({
    description: "Sums up recent orders.",
    schema: NESTED,
    steps,
    manifest: { category: "operations", needs },
  });
}

test("screenshots", async () => {
  const site = new Site(Object.fromEntries(EXAMPLES.split(" ").map((name) => [name, component(name)])));
  site.setFiles(FILES);
  site.add("sales_report", report({ read: ["data"] }));
  for (const name of ["list_files", "read_file", "repo_search", "sales_report"]) await site.grant(name, "--read", ".");
  for (const name of ["edit_file", "replace_in_files"]) await site.grant(name, "--write", ".");
  await site.grant("deploy_run", "--run", "deploy=./deploy.sh {target:staging|prod}");
  await site.value("repo_search", { pattern: "fetchPrice" });
  await site.error("read_file", { path: ".env" });
  await site.error("fetch_url", { url: "https://example.com/docs" });
  await site.value("edit_file", { path: "src/prices.ts", old: "row.cents", new: "row?.cents ?? 0" });
  await site.value("read_file", { path: "src/cart.ts" });
  site.add("sales_report", report({ read: ["data"], net: ["GET api.example.com"] }));
  await site.succeed(["list"]);

  const empty = new Site();
  empty.add("convert", "version https://git-lfs.github.com/spec/v1");
  for (const [look, options] of Object.entries(LOOKS)) {
    const shoot = async (page, name) => {
      // For frames to report their height.
      await page.waitForTimeout(500);
      await page.screenshot({ path: path.join(FOLDER, `${name}-${look}.png`) });
    };
    await shoot(await empty.open("", options), "empty");
    const page = await site.open("", options);
    for (const route of [
      "tools",
      "grants",
      "tools/repo_search/about",
      "tools/sales_report/grants",
      "tools/sales_report",
    ]) {
      await go(page, route);
      await shoot(page, route.replaceAll("/", "-"));
    }
    await button(page, "Run").click();
    await sees(card(page), "Kettle");
    await panel(page, "Logs").scrollIntoViewIfNeeded();
    await shoot(page, "table");
    await go(page, "tools/read_file");
    await sees(page.locator("h1"), "read_file");
    await run(page, { path: ".env" });
    await sees(card(page), "Failed");
    await shoot(page, "failed");
    await go(page, "tools/replace_in_files");
    await page.getByLabel("pattern", { exact: true }).fill("fetchPrice");
    await page.getByLabel("replacement", { exact: true }).fill("priceOf");
    await button(page, "Dry run").click();
    await sees(card(page).locator(".added"), "priceOf");
    await page.locator("main").evaluate((main) => main.scrollTo(0, 0));
    await page.mouse.move(0, 0);
    await shoot(page, "try");
    await go(page, "history");
    await page.getByRole("button", { name: /modified src/ }).click();
    await shoot(page, "history");
    await go(page, "tools/read_file/grants");
    await page.getByLabel("Kind of grant").selectOption("net");
    await page.getByLabel("What to grant").fill("api.example.com");
    await button(page, "Review").click();
    await shoot(page, "dialog");
    await page.keyboard.press("Escape");
    await go(page, "tools/deploy_run");
    await button(page, "Run").click();
    await shoot(page, "confirm");
  }
});
