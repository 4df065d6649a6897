// node:stream. `readable-stream` is Node's own code, without the bridges to web streams.

import type { Readable as NodeReadable, Writable as NodeWritable, ReadableOptions } from "node:stream";
import Stream from "readable-stream/lib/ours/browser.js";

export const {
  addAbortSignal,
  compose,
  Duplex,
  finished,
  isErrored,
  isReadable,
  PassThrough,
  pipeline,
  promises,
  Readable,
  Transform,
  Writable,
} = Stream as typeof Stream & { compose: unknown };

function readableFromWeb(source: ReadableStream, options?: ReadableOptions): NodeReadable {
  const reader = source.getReader();
  return new Readable({
    ...options,
    read() {
      reader.read().then(
        ({ done, value }) => this.push(done ? null : value),
        (error) => this.destroy(error),
      );
    },
    destroy(error, done) {
      const finish = () => done(error);
      reader.cancel(error).then(finish, finish);
    },
  });
}

function readableToWeb(source: NodeReadable): ReadableStream {
  const chunks = source[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else
        controller.enqueue(value instanceof Uint8Array && !source.readableObjectMode ? new Uint8Array(value) : value);
    },
    cancel() {
      source.destroy();
    },
  });
}

function writableFromWeb(sink: WritableStream, options?: object): NodeWritable {
  const writer = sink.getWriter();
  return new Writable({
    ...options,
    write: (chunk, _, done) => writer.write(chunk).then(() => done(), done),
    final: (done) => writer.close().then(() => done(), done),
  });
}

function writableToWeb(sink: NodeWritable): WritableStream {
  const ended = promises.finished(sink, { readable: false });
  // The writer hears of an error through its own promises.
  ended.catch(() => {});
  return new WritableStream({
    write: (chunk) =>
      new Promise((resolve, reject) => sink.write(chunk, (error) => (error ? reject(error) : resolve()))),
    close() {
      sink.end();
      return ended;
    },
    abort(reason) {
      sink.destroy(reason);
    },
  });
}

Object.assign(Readable, { fromWeb: readableFromWeb, toWeb: readableToWeb });
Object.assign(Writable, { fromWeb: writableFromWeb, toWeb: writableToWeb });

/** The library's own export has the members of `Readable`, where Node's is their base class. */
const Base = Object(Stream).Stream as typeof Stream;

export { Base as Stream };
export default Base;
