// The host makes every connection, so a setting that would change one is refused.

import { refuseOptions } from "../exports.ts";

const CONNECTION_OPTIONS = [
  "socketPath",
  "createConnection",
  "lookup",
  "localAddress",
  "ca",
  "cert",
  "key",
  "pfx",
  "checkServerIdentity",
  "secureContext",
  "ciphers",
  "proxyEnv",
];

export const HOST_CONNECTS = "the host makes the connection";

export function refuseConnectionOptions(options: object | undefined): void {
  refuseOptions(options, CONNECTION_OPTIONS, HOST_CONNECTS);
  if (Object(options).rejectUnauthorized === false)
    throw new Error(`\`rejectUnauthorized: false\` is not supported: ${HOST_CONNECTS}`);
}
