// One life of a server's process: its modules, its streams, and the client that talks to it.

import { policy } from "../node/env.ts";
import { fsError } from "../node/fs/errors.ts";
import { statSync } from "../node/fs/tree.ts";
import { resolve } from "../node/path.ts";
import process, { changeFolder } from "../node/process.ts";
import { timers } from "../web/timers.ts";
import { Client, type Greeting } from "./client.ts";
import { makeCopy } from "./modules.ts";
import { type Copy, PACKAGES, type Server, type Settings } from "./settings.ts";
import { Stdio } from "./stdio.ts";

const START_SECONDS = 10;
/** They differ with the project and its grants. */
export const SET_BY_HOST = /^(TOOLCELL_.*|TMPDIR|HOME)$/;

export const namesAKey = ({ keyPattern }: Settings, name: string): boolean => new RegExp(keyPattern, "i").test(name);

function chdir(folder: string): void {
  if (!statSync(folder)?.isDirectory()) throw fsError("not-directory", "chdir", folder);
  changeFolder(resolve(folder));
}

/** Makes `process` that of a program which Node has started. */
export function prepareProcess({ settings }: Server): void {
  const execPath = `${PACKAGES}/node`;
  const argv = [execPath, settings.entry, ...settings.args];
  Object.assign(process, { argv, argv0: "node", execPath, chdir, title: "node", ppid: 0, release: { name: "node" } });
  const known = [...settings.secrets, ...Object.keys(settings.variables)];
  policy.mayAssumeUnset = (name) => !SET_BY_HOST.test(name) && !namesAKey(settings, name) && !known.includes(name);
}

export class Life {
  readonly stdio = new Stdio();
  readonly client = new Client(this.stdio);
  readonly copy: Copy;
  #greeting: Promise<Greeting> | undefined;

  constructor(server: Server) {
    process.removeAllListeners();
    changeFolder(undefined);
    this.copy = makeCopy(server);
  }

  /** Starts the server, unless that was done in an earlier call to an instance that is kept alive. */
  connect(): Promise<Greeting> {
    this.#greeting ??= this.#start();
    return this.#greeting;
  }

  async #start(): Promise<Greeting> {
    this.stdio.logEarlyLines();
    const giveUp = () => {
      const what = this.stdio.isRead ? "did not answer" : "did not read its standard input, as an MCP server does,";
      this.client.fail(this.client.failure("server_silent", `the server ${what} within ${START_SECONDS} s`));
    };
    const patience = timers.setTimeout(giveUp, START_SECONDS * 1000);
    // Its top level may wait for as long as it serves.
    this.copy.start().catch((error) => this.client.fail(error));
    try {
      return await this.client.initialize();
    } finally {
      patience.close();
    }
  }
}
