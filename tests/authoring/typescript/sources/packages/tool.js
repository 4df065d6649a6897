// Popular packages, used as their own manuals show.

import fs from "node:fs";
import AdmZip from "adm-zip";
import { formatInTimeZone, fromZonedTime } from "date-fns-tz";
import dayjs from "dayjs";
import timezone from "dayjs/plugin/timezone.js";
import utc from "dayjs/plugin/utc.js";
import ExcelJS from "exceljs";
import glob from "fast-glob";
import { parseHTML } from "linkedom";
import { DateTime } from "luxon";
import TurndownService from "turndown";
import XLSX from "xlsx";

dayjs.extend(utc);
dayjs.extend(timezone);

const INSTANT = "2024-03-10T09:05:00Z";

const USES = {
  luxon() {
    const there = DateTime.fromISO(INSTANT).setZone("America/New_York");
    return [
      there.toISO(),
      there.minus({ days: 1 }).toFormat("ccc HH:mm ZZZZ"),
      there.setLocale("fr-FR").toLocaleString(DateTime.DATE_FULL),
    ];
  },
  dayjs: () => [
    dayjs(INSTANT).tz("Asia/Kolkata").format(),
    dayjs.tz("2024-07-01 12:00", "Europe/Berlin").toISOString(),
  ],
  "date-fns-tz": () => [
    formatInTimeZone(INSTANT, "America/New_York", "yyyy-MM-dd HH:mm zzz"),
    fromZonedTime("2024-07-01 12:00", "Europe/Berlin").toISOString(),
  ],
  async spreadsheets() {
    const written = new ExcelJS.Workbook();
    written.addWorksheet("Stock").addRows([
      ["name", "count"],
      ["é", 2],
    ]);
    await written.xlsx.writeFile("first.xlsx");
    const book = XLSX.readFile("first.xlsx");
    XLSX.writeFile(book, "second.xlsx");
    const read = await new ExcelJS.Workbook().xlsx.readFile("second.xlsx");
    return [XLSX.utils.sheet_to_json(book.Sheets.Stock), read.getWorksheet("Stock").getCell("A2").value];
  },
  turndown: () => new TurndownService().turndown("<h3>Title</h3><p>Some <b>bold</b> text</p>"),
  linkedom: () => parseHTML('<p class="a">x &amp; y</p>').document.querySelector("p.a").textContent,
  "adm-zip"() {
    const zip = new AdmZip();
    zip.addLocalFolder("src");
    zip.writeZip("src.zip");
    new AdmZip("src.zip").extractAllTo("unzipped", true);
    return fs.readFileSync("unzipped/deep/b.ts", "utf8");
  },
  "fast-glob": async () => [(await glob("src/**/*.ts")).sort(), glob.sync("src/*", { ignore: ["**/*.ts"] })],
};

export const description = "Uses a package.";
export const inputSchema = { type: "object" };
export const handler = ({ name }) => USES[name]();
