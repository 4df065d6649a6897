import crypto from "node:crypto";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { failuresOf } from "./errors.mjs";

const KEY = Buffer.alloc(32, "key");
const IV = Buffer.alloc(16, 0xff);
const PIECES = ["é", "a piece that is longer than one block", "", "sixteen bytes..."];

export function aes() {
  return ["aes-256-cbc", "aes-256-ctr", "aes-256-ecb", "aes-256-gcm", "aes-128-gcm"].map((name) => {
    const key = KEY.subarray(0, name.slice(4, 7) / 8);
    const iv = { "aes-256-ecb": null, "aes-256-gcm": IV.subarray(4) }[name];
    const settings = [name, key, iv === undefined ? IV : iv];
    const cipher = crypto.createCipheriv(...settings);
    const decipher = crypto.createDecipheriv(...settings);
    if (name.endsWith("gcm")) for (const side of [cipher, decipher]) side.setAAD(Buffer.from("header"));
    const sealed = [...PIECES.map((piece) => cipher.update(piece, "utf8", "base64")), cipher.final("base64")];
    const tag = name.endsWith("gcm") ? cipher.getAuthTag() : null;
    if (tag) decipher.setAuthTag(tag);
    return [sealed, tag, decipher.update(sealed.join(""), "base64", "utf8") + decipher.final("utf8")];
  });
}

function open(name, bytes, tag) {
  const decipher = crypto.createDecipheriv(name, KEY, IV);
  if (tag) decipher.setAuthTag(tag);
  decipher.update(bytes);
  decipher.final();
}

export const aesRefusals = () =>
  failuresOf(
    () => crypto.createCipheriv("aes-128-cbc", KEY, IV),
    () => crypto.createCipheriv("aes-256-cbc", KEY, KEY),
    () => open("aes-256-cbc", IV),
    () => open("aes-256-cbc", Buffer.alloc(3)),
    () => open("aes-256-gcm", IV, IV),
    () => open("aes-256-gcm", IV),
    () => open("aes-256-gcm", IV, Buffer.alloc(1)),
  );

export const derivedKeys = async () => [
  await promisify(crypto.pbkdf2)("pass", "salt", 30_000, 40, "sha256"),
  crypto.pbkdf2Sync("pass", "salt", 2, 8, "sha512"),
  crypto.scryptSync("pass", "salt", 8, { N: 16 }),
  Buffer.from(crypto.hkdfSync("sha256", "key", "salt", "info", 8)),
];

export const asStreams = async () => [
  await buffer(Readable.from(PIECES).pipe(crypto.createHash("md5"))),
  await buffer(Readable.from(PIECES).pipe(crypto.createCipheriv("aes-256-cbc", KEY, IV))),
];

export const hashCopy = () => crypto.createHash("sha1").update("61", "hex").copy().update("b").digest("base64url");
export const hashRefusals = () =>
  failuresOf(
    () => crypto.createHash("md5").update(1),
    () => crypto.createHash("absent"),
  );
export const randomWithCallbacks = async () => [
  (await promisify(crypto.randomBytes)(5)).length,
  await promisify(crypto.randomInt)(1),
  crypto.randomFillSync(Buffer.alloc(4), 2).subarray(0, 2),
];

export async function hmacKeysOutliveTheirBytes() {
  const { subtle } = crypto.webcrypto;
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const bytes = Uint8Array.of(1, 2, 3);
  const keys = [
    await subtle.importKey("raw", bytes, algorithm, false, ["sign"]),
    await subtle.importKey("jwk", { kty: "oct", k: "AQID", alg: "HS256" }, algorithm, false, ["sign"]),
  ];
  bytes.fill(0);
  return Promise.all(keys.map(async (key) => Buffer.from(await subtle.sign("HMAC", key, IV))));
}
