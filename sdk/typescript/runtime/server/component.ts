// An MCP server as a suite: the component's exports, and the work that is done before the snapshot.

import { endStartUp } from "toolcell:tool/host@0.1.0";
import { Failure, toFailure } from "../failure.ts";
import { observe } from "../freshness.ts";
import { loadAhead } from "../loading.ts";
import { assumptionsHold, resetEnvironment } from "../node/env.ts";
import { prepareEngine } from "../prepare.ts";
import { takeRejections } from "../rejections.ts";
import { settle, toJson } from "../settle.ts";
import type { Json } from "../tool.ts";
import { ignoreUncaught } from "../uncaught.ts";
import { describe } from "./describe.ts";
import { Folders } from "./folders.ts";
import { Life, prepareProcess } from "./life.ts";
import { watchForLateWork } from "./lingering.ts";
import type { Server } from "./settings.ts";
import { Exit } from "./stdio.ts";

function toResult({ content, structuredContent, isError }: Json): Json {
  const blocks = Array.isArray(content) ? content : [];
  if (!isError) return { content: blocks, value: structuredContent ?? undefined };
  const texts = blocks.flatMap((block) => block?.text ?? []);
  throw new Failure("", texts.join("\n") || JSON.stringify(structuredContent) || "the server reported an error");
}

export async function serve(server: Server) {
  await prepareEngine(server.parts);
  prepareProcess(server);
  ignoreUncaught((error) => error instanceof Exit);
  for (const load of Object.values(server.builtins)) load();
  const folders = new Folders(server.files);

  let life = new Life(server);
  let hasFailed = false;
  const fail = () => {
    hasFailed = true;
  };
  const preload = () => loadAhead(life.copy.loaders, server.settings.preloaded);
  const touched = await observe(preload, fail, { ignoresConsole: true });
  // The builder reads this message, and tries again with less.
  if (hasFailed || touched.length > 0 || takeRejections().length > 0) throw new Error("toolcell-stale");

  let isFromSnapshot = true;
  /** Starts over with no module loaded, if the snapshot assumed something that is not so. */
  const dropStaleSnapshot = (): boolean => {
    if (!isFromSnapshot || (assumptionsHold() && folders.assumptionsHold())) return false;
    isFromSnapshot = false;
    resetEnvironment();
    life = new Life(server);
    return true;
  };

  async function call(name: string, input: string): Promise<string> {
    if (folders.isStarting) {
      dropStaleSnapshot();
      await life.connect();
      // Its start may have set a variable, as from a `.env` file.
      if (dropStaleSnapshot()) await life.connect();
      folders.isStarting = false;
    }
    endStartUp();
    const finishLateWork = watchForLateWork((line) => life.stdio.log(line));
    const result = await life.client.callTool(name, JSON.parse(input));
    if (!result.isError) await finishLateWork();
    return toJson(toResult(result));
  }

  async function list(): Promise<string> {
    dropStaleSnapshot();
    return toJson(await describe(server, life, folders));
  }

  return {
    suite: {
      describe: () => list().catch((error) => Promise.reject({ payload: toFailure(error).message })),
      call: (name: string, input: string) => settle(() => call(name, input), toFailure),
    },
  };
}
