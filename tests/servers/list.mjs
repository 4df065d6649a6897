// The servers that the command line picks, each with its `registry`.
//
// `secrets` are bound to `hosts`, which a mock stands in for. It answers every request with `reply`.
// `before` has calls that come first. Requests that match `ignored`, and text that matches `varies`, are not compared.
// Nor is the order within a list that matches `unordered`.

import { NPM } from "./npm.mjs";
import { PYPI } from "./pypi.mjs";

const words = process.argv.slice(2);
const all = [NPM, PYPI].flatMap((registry) => registry.servers.map((server) => ({ ...server, registry })));

export const chosen = all.filter(
  (server) => words.length === 0 || words.some((word) => (server.registry.prefix + server.package).includes(word)),
);
