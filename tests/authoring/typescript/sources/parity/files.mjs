import fs from "node:fs";
import fsp from "node:fs/promises";
import path from "node:path";
import readline from "node:readline";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { failuresOf } from "./errors.mjs";

export async function copyWithFilter() {
  fs.mkdirSync("from/deep", { recursive: true });
  for (const name of ["from/a", "from/skip", "from/deep/b"]) fs.writeFileSync(name, "");
  const filter = async (name) => !name.endsWith("skip");
  await fsp.cp("from", "to", { recursive: true, filter });
  const refused = await failuresOf(
    () => fs.cpSync("from", "other", { recursive: true, filter }),
    () => fsp.cp("from", "from/deep/in", { recursive: true }),
    () => fsp.cp("from/a", "to/a", { force: false, errorOnExist: true }),
  );
  return [fs.readdirSync("to", { recursive: true }).sort(), refused];
}

export function identity() {
  for (const name of ["one", "two"]) fs.writeFileSync(name, "abc");
  const { ino, dev, birthtime, mode } = fs.statSync("one");
  const fd = fs.openSync("one");
  const same = fs.fstatSync(fd).ino;
  fs.closeSync(fd);
  return [
    typeof ino,
    typeof dev,
    ino === same,
    ino === fs.statSync("two").ino,
    birthtime instanceof Date,
    (mode & fs.constants.S_IFMT) === fs.constants.S_IFREG,
    typeof fs.statSync("one", { bigint: true }).size,
  ];
}

export const aboveTheWorkspace = () => [fs.statSync("/").isDirectory(), fs.existsSync(path.dirname(process.cwd()))];

export function times() {
  fs.writeFileSync("old", "");
  fs.utimesSync("old", 1e9, new Date(1.5e12));
  fs.cpSync("old", "kept", { preserveTimestamps: true });
  return [fs.statSync("old").mtime, fs.statSync("kept").mtimeMs];
}

export async function descriptors() {
  const fd = fs.openSync("flags", fs.constants.O_RDWR | fs.constants.O_CREAT);
  const written = await new Promise((done) => fs.write(fd, "abcdef", (...results) => done(results)));
  fs.ftruncateSync(fd, 4);
  fs.fsyncSync(fd);
  const read = await new Promise((done) => fs.read(fd, Buffer.alloc(3), 0, 3, 2, (...results) => done(results)));
  fs.closeSync(fd);
  return [written, read];
}

export async function fileStreams() {
  const output = fs.createWriteStream("lines");
  await pipeline(Readable.from(["é\r", "\nsecond\n\n", "last"]), output);
  await pipeline(Readable.from(["!"]), fs.createWriteStream("lines", { flags: "a" }));
  const lines = [];
  for await (const line of readline.createInterface({
    input: fs.createReadStream("lines", { highWaterMark: 1 }),
    crlfDelay: Infinity,
  }))
    lines.push(line);
  const handle = await fsp.open("lines");
  const whole = await text(handle.createReadStream());
  await handle.close();
  const missing = await failuresOf(
    () => text(fs.createReadStream("absent")),
    () => pipeline(Readable.from(["a"]), fs.createWriteStream("absent/a")),
  );
  return [output.bytesWritten, lines, whole, await text(fs.createReadStream("lines", { start: 4, end: 6 })), missing];
}

export async function options() {
  await fsp.writeFile("pieces", Readable.from(["a", "b"]));
  fs.mkdirSync("names");
  fs.writeFileSync("names/é", "");
  const aborted = await failuresOf(() => fsp.readFile("pieces", { signal: AbortSignal.abort() }));
  return [fs.readFileSync("pieces", "hex"), fs.readdirSync("names", "buffer"), aborted, fs.promises === fsp];
}

export async function openedFolder() {
  fs.mkdirSync("opened/only", { recursive: true });
  const folder = await fsp.opendir("opened");
  const entries = [];
  for await (const entry of folder) entries.push([entry.name, entry.isDirectory()]);
  return [
    entries,
    await failuresOf(
      () => folder.read(),
      () => fsp.opendir("absent"),
    ),
  ];
}
