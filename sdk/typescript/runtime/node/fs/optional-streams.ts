// File streams, for a tool whose code names them.

import type { PathLike } from "./paths.ts";
import type * as Streams from "./streams.ts";

const streams: Partial<typeof Streams> = TOOLCELL_USES_STREAMS ? require("./streams.ts") : {};

function leftOut(): never {
  throw new Error("file streams were left out of this tool, since its source does not name them");
}

export const { ReadStream, WriteStream } = streams;

export const createReadStream = (path: PathLike, options?: Streams.Options) =>
  ReadStream ? new ReadStream(path, options) : leftOut();
export const createWriteStream = (path: PathLike, options?: Streams.Options) =>
  WriteStream ? new WriteStream(path, options) : leftOut();
