import assert from "node:assert";
import { isUtf8 } from "node:buffer";
import EventEmitter, { on, once } from "node:events";
import { createRequire, isBuiltin } from "node:module";
import os from "node:os";
import path from "node:path";
import querystring from "node:querystring";
import { StringDecoder } from "node:string_decoder";
import { setTimeout as sleep } from "node:timers/promises";
import url from "node:url";
import util from "node:util";
import { failuresOf } from "./errors.mjs";

const require = createRequire(import.meta.url);

export function inspect() {
  class Point {
    x = 1;
  }
  const circle = { big: 1n, date: new Date(0), pattern: /a/g, act() {} };
  circle.self = circle;
  const custom = { [util.inspect.custom]: () => "custom" };
  const values = [
    new Map([["a", { b: 1 }]]),
    new Set([1]),
    new Point(),
    circle,
    custom,
    Buffer.from("ab"),
    new Uint8Array(2),
    { a: { b: { c: { d: 1 } } } },
    "it's",
    Array(30).fill(7),
  ];
  return values.map((value) => util.inspect(value));
}

export const format = () => util.format("%s %d %i %f %j %o %O %%", "a", "2", 3.5, "4.5", { a: 1 }, 5, { b: 2 }, [6]);
export const types = () => [
  util.types.isPromise(Promise.resolve()),
  util.types.isDate({}),
  util.isDeepStrictEqual(new Set([[1]]), new Set([[1]])),
  util.isDeepStrictEqual([1], ["1"]),
];
export const assertions = () =>
  failuresOf(
    () => assert.deepStrictEqual(new Map([[1, 2]]), new Map([[1, 2]])),
    () => assert.deepStrictEqual(new Map([[1, 2]]), new Map([[1, 3]])),
    () => assert(false),
    () => assert.throws(() => {}),
  );

export function buffers() {
  const written = Buffer.alloc(4);
  written.write("w6k_Pg", "base64url");
  return [
    written.toString("hex"),
    Buffer.byteLength("w6k_Pg", "base64url"),
    Buffer.from("é", "latin1"),
    Buffer.from([0xff, 0x61]).toString(),
    Buffer.from([0xe9]).toString("ascii"),
    Buffer.from("é€", "utf16le").toString("utf16le"),
    Buffer.from("abc").toString(undefined, 1),
    Buffer.from("abc").subarray(1).toString(),
    Buffer.from("abc").indexOf("c"),
    Buffer.alloc(8, 1).readBigUInt64BE().toString(),
    Buffer.from("\ud800").toString("hex"),
    isUtf8(Buffer.from([0xff])),
  ];
}

export function decoder() {
  const pieces = new StringDecoder("utf8");
  return [pieces.write(Buffer.from([0xe2, 0x82])), pieces.write(Buffer.from([0xac])), pieces.end()];
}

export const paths = () => [
  path.join("a", "..", "b/", "c"),
  path.parse("/a/b.tar.gz"),
  path.relative("/a/b", "/a/c"),
  path.basename("a\\b.txt", ".txt"),
  path.format({ name: "a", ext: "txt" }),
  path.posix.normalize("a//b/../"),
  path.win32.basename("a\\b"),
];
export const pathRefusals = () =>
  failuresOf(
    () => path.join("a", 1),
    () => path.resolve(undefined),
  );
export const urls = () => [
  { ...url.parse("http://u:p@a.com:81/b?c=1&c=2#d", true) },
  url.resolve("http://a.com/b/c", "../d"),
  url.format({ protocol: "https", host: "a.com", query: { a: "b c" } }),
  url.format(new URL("http://a.com/b?c#d"), { fragment: false }),
  url.pathToFileURL("/a b/c#d@e/").href,
  URL.canParse("a"),
  querystring.parse("a=%C3%A9&b=+"),
  querystring.stringify({ a: [1, 2] }),
];
export const modules = () => [
  require("./data.json"),
  require("node:path").sep,
  createRequire(import.meta.url)("os").EOL,
  isBuiltin("fs"),
  isBuiltin("zod"),
  path.isAbsolute(os.homedir()),
  Object.prototype.toString.call(process),
];
export const missingModule = () => failuresOf(() => createRequire(import.meta.url)("absent"));

export async function events() {
  const emitter = new EventEmitter();
  const seen = [];
  const all = on(emitter, "a");
  emitter.emit("a", 1);
  setTimeout(() => emitter.emit("a", 2));
  for await (const [value] of all) if (seen.push(value) === 2) break;
  const aborted = await failuresOf(
    () => once(emitter, "b", { signal: AbortSignal.timeout(1) }),
    () => sleep(50, 1, { signal: AbortSignal.abort() }),
  );
  return [seen, emitter.listenerCount("a"), aborted];
}

export async function timers() {
  const fired = [];
  const timer = setTimeout(() => fired.push("refreshed"), 1);
  clearTimeout(Number(setTimeout(() => fired.push("cleared"), 1)));
  await sleep(20);
  timer.refresh();
  return [await util.promisify(setTimeout)(20, "value"), fired, timer.unref().hasRef()];
}

export function stacks() {
  const captured = { name: "Mine", message: "text" };
  Error.captureStackTrace(captured);
  const [header, frame] = new TypeError("text").stack.split("\n");
  return [header, /^ {4}at .*stacks \(.*core\.mjs:(\d+):\d+\)$/.exec(frame)[1], captured.stack.split("\n")[0]];
}

export function normalize() {
  const texts = [
    "é",
    "e\u0301",
    "ﬁ²Å",
    "한글",
    "\u1112\u1161\u11ab",
    "q\u0307\u0323",
    "ẛ\u0323",
    "a\u0323\u0302",
    "क़",
    "🄰\u0301",
    "\u0dd9\u0dcf\u0dca",
    "plain",
  ];
  return texts.map((text) => ["NFC", "NFD", "NFKC", "NFKD"].map((form) => text.normalize(form)));
}

export const normalizeForm = () => failuresOf(() => "a".normalize("NFX"));
export const latin1Bodies = async () => [
  await new Response(new Uint8Array([0x63, 0xe9])).text(),
  await new Blob([new Uint8Array([0xe9])]).text(),
  await new Response('\ufeff{"a":1}').json(),
];
export const responseJson = async () => [
  await Response.json({ a: 1 }).text(),
  new Headers([
    ["set-cookie", "a"],
    ["set-cookie", "b"],
  ]).getSetCookie(),
];
export const letterCase = () => ["straße".toUpperCase(), "I".toLocaleLowerCase("de-DE"), "é".toLocaleUpperCase()];

export async function textStreams() {
  const decoded = new Blob(["é"]).stream().pipeThrough(new TextDecoderStream());
  return new Response(decoded.pipeThrough(new TextEncoderStream())).text();
}

export async function leavingAStream() {
  let isCancelled = false;
  const endless = new ReadableStream({
    pull: (controller) => controller.enqueue(1),
    cancel() {
      isCancelled = true;
    },
  });
  for await (const _ of endless) break;
  return isCancelled;
}
