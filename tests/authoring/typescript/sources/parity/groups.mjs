// Snippets that must give the same in Node and in the sandbox.

import * as core from "./core.mjs";
import * as crypto from "./crypto.mjs";
import * as files from "./files.mjs";
import * as http from "./http.mjs";
import * as intl from "./intl.mjs";
import * as modules from "./modules.mjs";
import * as streams from "./streams.mjs";
import * as web from "./web.mjs";

export const GROUPS = { core, crypto, files, http, intl, modules, streams, web };

/** Each snippet's value. `base` is the address of the test's server. */
export async function runGroup(group, base) {
  const results = {};
  for (const [name, snippet] of Object.entries(GROUPS[group])) {
    try {
      results[name] = { value: await snippet(base) };
    } catch (error) {
      results[name] = { thrown: error.stack };
    }
  }
  return results;
}
