// Hashes, HMAC, and the keys that are derived with them.

import type { TransformCallback } from "node:stream";
import { hkdf } from "@noble/hashes/hkdf";
import { hmac } from "@noble/hashes/hmac";
import { md5, ripemd160, sha1 } from "@noble/hashes/legacy";
import { pbkdf2 } from "@noble/hashes/pbkdf2";
import { scrypt } from "@noble/hashes/scrypt";
import { sha224, sha256, sha384, sha512 } from "@noble/hashes/sha2";
import type { CHash } from "@noble/hashes/utils";
import { importKey } from "../../web/hmac-keys.ts";
import { asBuffer, Buffer } from "../buffer.ts";
import { bytesOf, type Data, encoded, Streamable } from "./data.ts";

interface State {
  update(bytes: Uint8Array): unknown;
  digest(): Uint8Array;
  clone(): State;
}

const HASHES: Record<string, CHash> = { md5, ripemd160, sha1, sha224, sha256, sha384, sha512 };

function hashNamed(algorithm: string): CHash {
  const name = algorithm.toLowerCase().replace(/^rsa-/, "").replace("-", "");
  if (Object.hasOwn(HASHES, name)) return HASHES[name];
  throw new Error(`the hash ${algorithm} is not supported; use one of ${getHashes().join(", ")}`);
}

class Hash extends Streamable {
  readonly #state: State;

  constructor(state: State) {
    super();
    this.#state = state;
  }

  update(data: Data, encoding?: string): this {
    this.#state.update(bytesOf(data, encoding));
    return this;
  }

  digest(encoding?: string): string | Buffer {
    return encoded(this.#state.digest(), encoding);
  }

  copy(): Hash {
    return new Hash(this.#state.clone());
  }

  override _transform(chunk: Buffer, _: string, done: TransformCallback): void {
    this.update(chunk);
    done();
  }

  /** Digests a copy, since `digest` may still be called after the stream has ended. */
  override _flush(done: TransformCallback): void {
    done(null, encoded(this.#state.clone().digest()));
  }
}

export const getHashes = (): string[] => Object.keys(HASHES);
export const createHash = (algorithm: string): Hash => new Hash(hashNamed(algorithm).create());
export const createHmac = (algorithm: string, key: Data): Hash =>
  new Hash(hmac.create(hashNamed(algorithm), bytesOf(key)));
export const hash = (algorithm: string, data: Data, encoding = "hex") =>
  encoded(hashNamed(algorithm)(bytesOf(data)), encoding);

export function pbkdf2Sync(password: Data, salt: Data, rounds: number, length: number, algorithm: string): Buffer {
  return asBuffer(pbkdf2(hashNamed(algorithm), bytesOf(password), bytesOf(salt), { c: rounds, dkLen: length }));
}

/** The engine's own HMAC is many times faster, but asynchronous. */
export async function pbkdf2Async(
  password: Data,
  salt: Data,
  rounds: number,
  length: number,
  algorithm: string,
): Promise<Buffer> {
  const hash = /^sha-?(1|256|384|512)$/i.exec(algorithm)?.[1];
  const secret = new Uint8Array(bytesOf(password));
  // The library also takes an empty password, and words the error for a bad number.
  const isUsual = secret.length > 0 && Number.isInteger(rounds) && rounds > 0;
  if (!hash || !isUsual) return pbkdf2Sync(password, salt, rounds, length, algorithm);
  const key = await importKey("raw", secret, { name: "HMAC", hash: `SHA-${hash}` }, false, ["sign"]);
  const { outputLen } = hashNamed(algorithm);
  const blocks: Uint8Array[] = [];
  while (blocks.length * outputLen < length) {
    const number = Buffer.alloc(4);
    number.writeUInt32BE(blocks.length + 1);
    const sum = new Int32Array(outputLen / 4);
    let last = new Uint8Array(Buffer.concat([bytesOf(salt), number])).buffer;
    for (let round = 0; round < rounds; round++) {
      last = await crypto.subtle.sign("HMAC", key, last);
      const words = new Int32Array(last);
      for (let at = 0; at < sum.length; at++) sum[at] ^= words[at];
    }
    blocks.push(new Uint8Array(sum.buffer));
  }
  return Buffer.concat(blocks, length);
}

export function hkdfSync(algorithm: string, key: Data, salt: Data, info: Data, length: number): ArrayBufferLike {
  return hkdf(hashNamed(algorithm), bytesOf(key), bytesOf(salt), bytesOf(info), length).slice().buffer;
}

export function scryptSync(password: Data, salt: Data, length: number, options: Record<string, number> = {}): Buffer {
  const { cost = 16384, blockSize = 8, parallelization = 1 } = options;
  const { N = cost, r = blockSize, p = parallelization } = options;
  return asBuffer(scrypt(bytesOf(password), bytesOf(salt), { N, r, p, dkLen: length }));
}
