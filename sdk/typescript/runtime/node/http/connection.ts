// The host makes every connection, so a setting that would change one is refused.

import { refusal, refuseOptions } from "../exports.ts";

const CONNECTION_OPTIONS = [
  "socketPath",
  "createConnection",
  "lookup",
  "localAddress",
  "ca",
  "cert",
  "key",
  "pfx",
  "secureContext",
  "ciphers",
  "proxyEnv",
];

export const HOST_CONNECTS = "the host makes the connection";

/** Stands for the usual check, which the host makes. Packages pass it as their default. */
export const checkServerIdentity = refusal("checkServerIdentity", "node:tls", HOST_CONNECTS);

export function refuseConnectionOptions(options: object | undefined): void {
  if (Object(options).checkServerIdentity !== checkServerIdentity)
    refuseOptions(options, ["checkServerIdentity"], HOST_CONNECTS);
  refuseOptions(options, CONNECTION_OPTIONS, HOST_CONNECTS);
  if (Object(options).rejectUnauthorized === false)
    throw new Error(`\`rejectUnauthorized: false\` is not supported: ${HOST_CONNECTS}`);
}
