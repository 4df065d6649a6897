import Stream, { PassThrough, Readable, Transform, Writable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { failuresOf } from "./errors.mjs";

const LONG = "a line of text\n".repeat(3000);

export async function transform() {
  const upper = new Transform({ transform: (chunk, _, done) => done(null, String(chunk).toUpperCase()) });
  return [
    await text(Readable.from(["a", "b"]).pipe(upper)),
    upper instanceof Stream,
    await Readable.from([1, 2])
      .map((n) => n * 2)
      .toArray(),
  ];
}

export function failingPipeline() {
  const refusing = new Writable({ write: (_, __, done) => done(new RangeError()) });
  const closed = new PassThrough();
  setTimeout(() => closed.destroy());
  return failuresOf(
    () => pipeline(Readable.from(["a"]), refusing),
    () => pipeline(closed, new PassThrough()),
  );
}

export async function webStreams() {
  const written = [];
  await pipeline(
    Readable.from(["c"]),
    Writable.fromWeb(new WritableStream({ write: (chunk) => written.push([...chunk]) })),
  );
  const sink = new PassThrough();
  const [received] = await Promise.all([text(sink), new Blob(["d"]).stream().pipeTo(Writable.toWeb(sink))]);
  return [
    await text(Readable.fromWeb(new Blob(["a"]).stream())),
    await new Response(Readable.toWeb(Readable.from([Buffer.from("b")]))).text(),
    written,
    received,
  ];
}

export async function compression() {
  const gzipped = await promisify(zlib.gzip)(LONG, { level: 9 });
  const dictionary = Buffer.from("a line");
  return [
    zlib.deflateSync("hello hello").toString("hex"),
    zlib.gzipSync("", { level: 0 }).subarray(10),
    gzipped.length < 500,
    zlib.unzipSync(gzipped).toString() === LONG,
    zlib.gunzipSync(Buffer.concat([zlib.gzipSync("a"), zlib.gzipSync("b")])).toString(),
    zlib.inflateRawSync(zlib.deflateRawSync("raw")).toString(),
    zlib.inflateSync(zlib.deflateSync("a line", { dictionary }), { dictionary }).toString(),
    zlib.constants.Z_SYNC_FLUSH,
  ];
}

export async function compressionStreams() {
  const gzipped = await buffer(Readable.from([LONG, "end"]).pipe(zlib.createGzip()));
  const bytes = Readable.from([...gzipped].map((byte) => Buffer.of(byte)));
  const deflate = zlib.createDeflateRaw();
  deflate.write("flushed");
  await new Promise((done) => deflate.flush(done));
  const flushed = zlib.inflateRawSync(deflate.read(), { finishFlush: zlib.constants.Z_SYNC_FLUSH });
  return [(await text(bytes.pipe(zlib.createGunzip()))) === `${LONG}end`, flushed.toString()];
}

export const compressionRefusals = () =>
  failuresOf(
    () => zlib.gunzipSync("not gzip"),
    () => zlib.gunzipSync(zlib.gzipSync(LONG).subarray(0, 30)),
    () => zlib.inflateSync(zlib.deflateSync(LONG), { maxOutputLength: 10 }),
    () => zlib.gzipSync("", { level: 12 }),
    () => text(zlib.createInflate().end("broken")),
  );
