// Asks a server for its tools, and works out what it needs.

import { toFailure } from "../failure.ts";
import { env, policy, resetEnvironment } from "../node/env.ts";
import type { Json } from "../tool.ts";
import { crashed } from "../uncaught.ts";
import { hasFetched } from "../web/fetch.ts";
import type { Greeting } from "./client.ts";
import type { Folders } from "./folders.ts";
import { Life, namesAKey, SET_BY_HOST } from "./life.ts";
import type { Server } from "./settings.ts";

/** A path outside the workspace, or one that would be read as a glob. */
const NOT_A_GRANT = /^[/~]|(^|\/)\.\.(\/|$)|[*?[{]/;

interface Listed {
  greeting: Greeting;
  tools: Json[];
}

async function list(life: Life): Promise<Listed> {
  const greeting = await life.connect();
  return { greeting, tools: await life.client.listTools() };
}

function notesOn({ capabilities = {} }: Greeting): string[] {
  const leftOut = ["prompts", "resources"].filter((feature) => capabilities[feature]);
  return [
    `${leftOut.length > 0 ? `Its ${leftOut.join(" and ")} are left out. ` : ""}It cannot ask the model or the person anything.`,
  ];
}

/** The suite's description, as wit/README.md specifies it. */
export async function describe(server: Server, first: Life, folders: Folders): Promise<Json> {
  const { description, secrets, placeholder } = server.settings;
  const needed = new Set(secrets);
  const missed = new Set<string>();
  policy.valueOfUnset = (name) => {
    if (needed.has(name)) return placeholder.replace("{}", name);
    if (namesAKey(server.settings, name)) missed.add(name);
    return undefined;
  };
  const variables = Object.entries(env).filter(([name]) => !SET_BY_HOST.test(name));
  folders.watchFor([...server.settings.args, ...variables.map(([, value]) => String(value))]);

  let failure: unknown;
  const attempt = (life: Life) =>
    Promise.race([list(life), crashed()]).catch((error) => {
      failure = error;
      return undefined;
    });
  let listed = await attempt(first);
  // Many servers insist on a key as they start.
  if (!listed?.tools.length && missed.size > 0) {
    for (const name of missed) needed.add(name);
    resetEnvironment();
    listed = await attempt(new Life(server));
  }

  const inWorkspace = [...folders.namedPaths].filter(([path]) => !NOT_A_GRANT.test(path));
  const [read, write] = ["read", "write"].map((kind) =>
    inWorkspace.filter(([, need]) => need === kind).map(([path]) => path),
  );
  const common = { description, varies: true, needs: { secrets: [...needed], read, write } };
  if (!listed?.tools.length) {
    const unlisted = listed ? "the server lists no tool" : toFailure(failure).message;
    return { ...common, unlisted, lacksGrants: hasFetched() || inWorkspace.length > 0 };
  }
  const tools = listed.tools.map(({ name, title, description, inputSchema, outputSchema, annotations }) => ({
    name,
    title: title ?? Object(annotations).title,
    description,
    inputSchema,
    outputSchema,
  }));
  return { ...common, tools, instructions: listed.greeting.instructions, notes: notesOn(listed.greeting) };
}
