import { AsyncLocalStorage, AsyncResource } from "node:async_hooks";
import { Console } from "node:console";
import { createHmac, createSecretKey } from "node:crypto";
import diagnostics from "node:diagnostics_channel";
import EventEmitter, { errorMonitor, once } from "node:events";
import net from "node:net";
import win32 from "node:path/win32";
import { performance } from "node:perf_hooks";
import punycode from "node:punycode";
import readline from "node:readline/promises";
import { PassThrough } from "node:stream";
import { setInterval as every, setTimeout as sleep } from "node:timers/promises";
import { MIMEType, parseArgs, stripVTControlCharacters, styleText } from "node:util";
import types from "node:util/types";
import { failuresOf } from "./errors.mjs";

const OPTIONS = {
  verbose: { type: "boolean", short: "v" },
  file: { type: "string", short: "f", multiple: true },
  port: { type: "string", default: "80" },
};

export const parsedArguments = () => [
  ...["-vf a --file=b -fc x -- -v", "--no-verbose --port 1 -", "-vfa --file= --port=-1"].map((line) =>
    parseArgs({ args: line.split(" "), options: OPTIONS, allowPositionals: true, allowNegative: true, tokens: true }),
  ),
  parseArgs({ args: ["--other=1", "-xy", "z", "--port"], options: OPTIONS, strict: false, tokens: true }),
];

export const refusedArguments = () =>
  failuresOf(
    ...["--other", "x", "--port", "--port -v", "--verbose=1", "--no-verbose", "--toString"].map(
      (line) => () => parseArgs({ args: line.split(" "), options: OPTIONS }),
    ),
    () => parseArgs({ args: [], options: { a: { type: "number" } } }),
  );

export const styles = async () => [
  styleText("red", "a"),
  styleText(["bold", "green"], "a", { validateStream: false }),
  stripVTControlCharacters("\x1b[31ma\x1b[39m"),
  await failuresOf(() => styleText("plaid", "a")),
];

export async function mimeTypes() {
  const texts = ['Text/HTML; Charset="utf-8"; a="b;\\"c" ; a=2; bare; e=', " a/b ;x=1 2"];
  const parsed = texts.map((text) => new MIMEType(text)).map((type) => [type.essence, [...type.params], type]);
  return [parsed, await failuresOf(() => new MIMEType("text"))];
}

export function typeTests() {
  const values = [
    new Error("a"),
    Promise.resolve(),
    new Date(0),
    /a/,
    new Map(),
    Buffer.alloc(1),
    Object(1n),
    new Proxy({}, {}),
  ];
  const tests = [
    "isNativeError",
    "isPromise",
    "isDate",
    "isRegExp",
    "isMap",
    "isUint8Array",
    "isBoxedPrimitive",
    "isProxy",
  ];
  return tests.map((name) => values.map((value) => types[name](value)));
}

export const addresses = () =>
  "1.2.3.4 01.2.3.4 1.2.3 256.1.1.1 :: ::1 1::2::3 ::ffff:1.2.3.4 fe80::1%eth0 1:2:3:4:5:6:7:8 1:2:3:4:5:6:7:: 1:2:3:4:5:6:7 :1 g::"
    .split(" ")
    .map(net.isIP);

export function blockList() {
  const list = new net.BlockList();
  list.addSubnet("10.1.2.3", 8);
  list.addRange("192.0.2.1", "192.0.2.9");
  list.addSubnet("fc00::", 7, "ipv6");
  list.addAddress("::1", "ipv6");
  return [
    ["10.255.0.1", "11.0.0.0", "192.0.2.9", "192.0.2.10", "::1", "a"].map((address) => list.check(address)),
    ["fd12::1", "fe00::", "::ffff:10.0.0.1", "0::1"].map((address) => list.check(address, "ipv6")),
    list.rules,
  ];
}

export const names = () => [win32.join("C:\\a", "../b"), punycode.toASCII("bücher.example"), punycode.decode("tda")];

export async function questions() {
  const input = new PassThrough();
  const output = new PassThrough();
  const lines = readline.createInterface({ input, output });
  const answer = lines.question("Name? ");
  input.end("Ann\n");
  return [await answer, output.read().toString()];
}

export function ownConsole() {
  const stdout = new PassThrough();
  const { log, group, groupEnd, count, assert, dir } = new Console({ stdout });
  group("a");
  log("%s\n%d", "b", 1, new Set([2]));
  groupEnd();
  count();
  assert(false, "c");
  dir({ a: { b: 1 } }, { depth: 0 });
  return stdout.read().toString();
}

export async function channels() {
  const seen = [];
  const tracing = diagnostics.tracingChannel("work");
  const wasWatched = tracing.hasSubscribers;
  for (const event of ["start", "end", "asyncStart", "asyncEnd", "error"])
    diagnostics.subscribe(`tracing:work:${event}`, (trace, name) => seen.push([name, trace.result]));
  tracing.traceSync(() => 1);
  await tracing.tracePromise(async () => 2);
  await new Promise((done) => tracing.traceCallback((callback) => callback("failed"), 0, {}, null, done));
  return [wasWatched, seen];
}

export async function asyncContext() {
  const storage = new AsyncLocalStorage();
  const seen = [];
  const note = () => seen.push(storage.getStore() ?? "none");
  const noteLater = async () => {
    await sleep(1);
    note();
  };
  const bound = await storage.run("outer", async () => {
    await noteLater();
    await storage.run("inner", noteLater);
    await storage.exit(noteLater);
    note();
    return AsyncResource.bind(note);
  });
  note();
  bound();
  const next = storage.run("next", noteLater);
  note();
  await next;
  const open = storage.run("open", () => sleep(20));
  await noteLater();
  await open;
  await new Promise((done) => storage.run("detached", () => void noteLater().then(done)));
  await storage.run("plain value", async () => {
    await null;
    note();
  });
  await Promise.all(["a", "b"].map((name) => storage.run(name, () => sleep(1).then(note))));
  await new Promise((done) => storage.run("timer", () => setTimeout(() => done(note()))));
  return seen;
}

export async function messages() {
  const { port1, port2 } = new MessageChannel();
  const sent = { map: new Map([[1, 2]]) };
  port1.postMessage(sent);
  const [received] = await once(port2, "message");
  port2.postMessage("back");
  const { data } = await new Promise((done) => Object.assign(port1, { onmessage: done }));
  port1.close();
  return [received !== sent, [...received.map], data];
}

export function measures() {
  performance.mark("a", { startTime: 2 });
  performance.mark("b", { startTime: 5 });
  const { name, entryType, startTime, duration } = performance.measure("m", "a", "b");
  performance.clearMarks("a");
  return [name, entryType, startTime, duration, performance.getEntriesByType("mark").length];
}

export async function ticks() {
  const order = [];
  const schedule = (place) => {
    process.nextTick(() => order.push(`tick after ${place}`));
    Promise.resolve()
      .then(() => {})
      .then(() => order.push(`job after ${place}`));
  };
  await sleep(1);
  schedule("await");
  await sleep(1);
  setTimeout(() => {
    schedule("timer");
    setTimeout(() => order.push("timer"));
    setImmediate(() => order.push("immediate"));
  });
  await sleep(50);
  return order;
}

export const finalSigma = () =>
  ["ΟΔΟΣ", "ΣΑΣ ΣΑΣ.", "Σ", "Α'Σ'Α", "Α\u0301Σ\u0301", "ασ"].map((text) => text.toLowerCase());

export function newerBuffers() {
  const target = new Uint8Array(2);
  Buffer.from("ab").copy(target);
  return [
    [...target],
    Buffer.from("abc").indexOf(new Uint8Array([98])),
    Buffer.from("616g", "hex"),
    Buffer.alloc(8, 1).readBigUint64LE().toString(),
    Buffer.copyBytesFrom(new Uint16Array([1, 2]), 1),
  ];
}

export const secretKey = () => createHmac("RSA-SHA256", createSecretKey("key", "utf8")).update("a").digest("hex");

export async function errorEvents() {
  const seen = [];
  const emitter = new EventEmitter().on(errorMonitor, (error) => seen.push(error));
  return [await failuresOf(() => emitter.emit("error", "text")), seen];
}

export async function intervals() {
  const seen = [];
  for await (const value of every(1, "a")) if (seen.push(value) === 2) break;
  return seen;
}
