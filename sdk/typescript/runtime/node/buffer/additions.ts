// What Node's `Buffer` has gained since the `buffer` package was made, and where the package is stricter.

type Method = (this: Buffer, ...args: unknown[]) => unknown;

const SLICED_ENCODINGS = ["ascii", "base64", "hex", "latin1", "ucs2", "utf8"] as const;

/** The package takes only a Buffer as the first argument of these, and Node any `Uint8Array`. */
const TAKING_BYTES = ["copy", "equals", "indexOf", "lastIndexOf"];

export function addNewerMembers(Buffer: BufferConstructor): void {
  const methods: Record<string, Method> = Buffer.prototype;
  const view = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

  for (const name of TAKING_BYTES) {
    const original = methods[name];
    methods[name] = function (this: Buffer, first: unknown, ...rest: unknown[]): unknown {
      const isPlainBytes = first instanceof Uint8Array && !Buffer.isBuffer(first);
      return original.call(this, isPlainBytes ? view(first) : first, ...rest);
    };
  }
  for (const name of ["readBigUInt64BE", "readBigUInt64LE", "writeBigUInt64BE", "writeBigUInt64LE"])
    methods[name.replace("UInt", "Uint")] = methods[name];
  // Undocumented, but parsers such as busboy rely on them.
  for (const encoding of SLICED_ENCODINGS) {
    methods[`${encoding}Slice`] = function (this: Buffer, start: unknown, end: unknown): string {
      return this.toString(encoding, start as number, end as number);
    };
  }
  Buffer.copyBytesFrom = (source, offset = 0, length = source.length) => {
    const { buffer, byteOffset, byteLength } = source.subarray(offset, offset + length);
    return Buffer.from(new Uint8Array(buffer, byteOffset, byteLength));
  };
}
