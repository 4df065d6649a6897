// AES in Node's form, where data arrives in pieces. The library takes a message whole.

import type { TransformCallback } from "node:stream";
import { cbc, ctr, ecb, gcm } from "@noble/ciphers/aes";
import { equalBytes } from "@noble/ciphers/utils";
import { asBuffer, Buffer } from "../buffer.ts";
import { StringDecoder } from "../string-decoder.ts";
import { bytesOf, type Data, Streamable } from "./data.ts";

const BLOCK = 16;
const MODES = ["cbc", "ctr", "ecb", "gcm"];
const TAG_LENGTHS = [4, 8, 12, 13, 14, 15, 16];

export const getCiphers = (): string[] => [128, 192, 256].flatMap((bits) => MODES.map((mode) => `aes-${bits}-${mode}`));

const coded = (error: Error, code: string): Error => Object.assign(error, { code });

/** The library needs its input aligned, which a slice of a Buffer may not be. */
const copyOf = (data: Data, encoding?: string): Uint8Array => new Uint8Array(bytesOf(data, encoding));

function counterAfter(start: Uint8Array, blocks: number): Uint8Array {
  const value = BigInt(`0x${asBuffer(start).toString("hex")}`) + BigInt(blocks);
  return copyOf(BigInt.asUintN(128, value).toString(16).padStart(32, "0"), "hex");
}

class Cipher extends Streamable {
  readonly #mode: string;
  readonly #encrypts: boolean;
  readonly #key: Uint8Array;
  #iv: Uint8Array;
  #pads = true;
  #isFinished = false;
  #decoder?: InstanceType<typeof StringDecoder>;
  /** In CBC and ECB, the input that is not a whole block yet. */
  #held: Uint8Array = new Uint8Array();
  /** In CTR and GCM, the first block's counter and the number of bytes so far. */
  readonly #counter: Uint8Array;
  #position = 0;
  /** In GCM, what the tag covers, and the tag. */
  readonly #plaintext: Uint8Array[] = [];
  #associated: Uint8Array = new Uint8Array();
  readonly #tagLength?: number;
  #tag?: Uint8Array;

  constructor(encrypts: boolean, algorithm: string, key: Data, iv: Data | null, tagLength?: number) {
    super();
    const name = algorithm.toLowerCase().replace(/^aes(\d+)$/, "aes-$1-cbc");
    if (!getCiphers().includes(name))
      throw new Error(`the cipher ${algorithm} is not supported; use AES in ${MODES.join(", ")}`);
    const [, bits, mode] = name.split("-");
    this.#mode = mode;
    this.#encrypts = encrypts;
    this.#key = copyOf(key);
    this.#iv = copyOf(iv ?? "");
    this.#tagLength = tagLength;
    if (this.#key.length * 8 !== Number(bits))
      throw coded(new RangeError("Invalid key length"), "ERR_CRYPTO_INVALID_KEYLEN");
    const isValid = mode === "gcm" ? this.#iv.length > 0 : this.#iv.length === (mode === "ecb" ? 0 : BLOCK);
    if (!isValid) throw coded(new TypeError("Invalid initialization vector"), "ERR_CRYPTO_INVALID_IV");
    this.#counter = mode === "gcm" ? this.#firstGcmCounter() : this.#iv;
  }

  /** GCM is CTR with a tag. Its first block of key stream is that counter, encrypted. */
  #firstGcmCounter(): Uint8Array {
    const keyStream = gcm(this.#key, this.#iv).encrypt(new Uint8Array(BLOCK)).slice(0, BLOCK);
    return ecb(this.#key, { disablePadding: true }).decrypt(keyStream);
  }

  #applyKeyStream(input: Uint8Array): Uint8Array {
    const skipped = this.#position % BLOCK;
    const aligned = new Uint8Array(skipped + input.length);
    aligned.set(input, skipped);
    const counter = counterAfter(this.#counter, Math.floor(this.#position / BLOCK));
    const output = ctr(this.#key, counter).encrypt(aligned).subarray(skipped);
    this.#position += input.length;
    if (this.#mode === "gcm") this.#plaintext.push((this.#encrypts ? input : output).slice());
    return output;
  }

  #applyToBlocks(input: Uint8Array, pads: boolean): Uint8Array {
    const options = { disablePadding: !pads };
    const cipher = this.#mode === "cbc" ? cbc(this.#key, this.#iv, options) : ecb(this.#key, options);
    const output = this.#encrypts ? cipher.encrypt(input) : cipher.decrypt(input);
    if (input.length > 0) this.#iv = (this.#encrypts ? output : input).slice(-BLOCK);
    return output;
  }

  #addToBlocks(input: Uint8Array): Uint8Array {
    const all = copyOf(Buffer.concat([this.#held, input]));
    // The last block may be the one with the padding.
    const keepsLast = this.#pads && !this.#encrypts && all.length > 0;
    const ready = all.length - (all.length % BLOCK || (keepsLast ? BLOCK : 0));
    this.#held = all.slice(ready);
    return this.#applyToBlocks(all.subarray(0, ready), false);
  }

  #finishBlocks(): Uint8Array {
    const isWhole = this.#pads ? this.#encrypts || this.#held.length === BLOCK : this.#held.length === 0;
    if (!isWhole) throw coded(new Error("wrong final block length"), "ERR_OSSL_WRONG_FINAL_BLOCK_LENGTH");
    try {
      return this.#applyToBlocks(this.#held, this.#pads);
    } catch {
      throw coded(new Error("bad decrypt"), "ERR_OSSL_BAD_DECRYPT");
    }
  }

  #finishTag(): void {
    const sealed = gcm(this.#key, this.#iv, this.#associated).encrypt(copyOf(Buffer.concat(this.#plaintext)));
    const tag = sealed.slice(-BLOCK);
    if (this.#encrypts) this.#tag = tag.slice(0, this.#tagLength);
    else if (!this.#tag || !equalBytes(this.#tag, tag.slice(0, this.#tag.length))) {
      throw new Error("Unsupported state or unable to authenticate data");
    }
  }

  get #worksInBlocks(): boolean {
    return this.#mode === "cbc" || this.#mode === "ecb";
  }

  #output(bytes: Uint8Array, encoding?: string): string | Buffer {
    if (!encoding || encoding === "buffer") return asBuffer(bytes);
    // A character, or a group of base64, may span two pieces.
    const isForUrls = encoding === "base64url";
    this.#decoder ??= new StringDecoder((isForUrls ? "base64" : encoding) as "utf8");
    const text = this.#decoder.write(asBuffer(bytes)) + (this.#isFinished ? this.#decoder.end() : "");
    return isForUrls ? Buffer.from(text, "base64").toString("base64url") : text;
  }

  update(data: Data, inputEncoding?: string, outputEncoding?: string): string | Buffer {
    if (this.#isFinished) throw new Error("Trying to add data in unsupported state");
    const input = copyOf(data, inputEncoding);
    return this.#output(this.#worksInBlocks ? this.#addToBlocks(input) : this.#applyKeyStream(input), outputEncoding);
  }

  final(outputEncoding?: string): string | Buffer {
    if (this.#isFinished) throw coded(new Error("Invalid state"), "ERR_CRYPTO_INVALID_STATE");
    this.#isFinished = true;
    if (this.#mode === "gcm") this.#finishTag();
    return this.#output(this.#worksInBlocks ? this.#finishBlocks() : new Uint8Array(), outputEncoding);
  }

  setAutoPadding(pads = true): this {
    this.#pads = pads;
    return this;
  }

  setAAD(data: Data, options?: { encoding?: string }): this {
    if (this.#mode !== "gcm") throw coded(new Error("Invalid state for operation setAAD"), "ERR_CRYPTO_INVALID_STATE");
    this.#associated = copyOf(Buffer.concat([this.#associated, bytesOf(data, options?.encoding)]));
    return this;
  }

  setAuthTag(data: Data, encoding?: string): this {
    if (this.#mode !== "gcm")
      throw coded(new Error("Invalid state for operation setAuthTag"), "ERR_CRYPTO_INVALID_STATE");
    const tag = copyOf(data, encoding);
    if (!TAG_LENGTHS.includes(tag.length) || tag.length !== (this.#tagLength ?? tag.length)) {
      throw coded(new TypeError(`Invalid authentication tag length: ${tag.length}`), "ERR_CRYPTO_INVALID_AUTH_TAG");
    }
    this.#tag = tag;
    return this;
  }

  getAuthTag(): Buffer {
    if (!this.#tag) throw coded(new Error("Invalid state for operation getAuthTag"), "ERR_CRYPTO_INVALID_STATE");
    return asBuffer(this.#tag);
  }

  override _transform(chunk: Buffer, _: string, done: TransformCallback): void {
    done(null, this.update(chunk));
  }

  override _flush(done: TransformCallback): void {
    try {
      this.push(this.final());
    } catch (error) {
      done(error as Error);
      return;
    }
    done();
  }
}

type Options = { authTagLength?: number };

export const createCipheriv = (algorithm: string, key: Data, iv: Data | null, options?: Options): Cipher =>
  new Cipher(true, algorithm, key, iv, options?.authTagLength);

export const createDecipheriv = (algorithm: string, key: Data, iv: Data | null, options?: Options): Cipher =>
  new Cipher(false, algorithm, key, iv, options?.authTagLength);
