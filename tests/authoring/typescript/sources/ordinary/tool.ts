// Runs the body of an async function, with the supported modules in scope.

import * as childProcess from "node:child_process";
import crypto from "node:crypto";
import { EventEmitter } from "node:events";
import fs from "node:fs";
import fsp from "node:fs/promises";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import url from "node:url";
import util from "node:util";
import axios from "axios";
import * as toolcell from "toolcell";
import * as helpers from "./helpers.ts";

const scope = {
  axios,
  childProcess,
  crypto,
  EventEmitter,
  fs,
  fsp,
  helpers,
  http,
  os,
  path,
  sleep,
  toolcell,
  url,
  util,
};
const AsyncFunction = (async () => {}).constructor as FunctionConstructor;

export const description = "Runs code.";
export const inputSchema = { type: "object", properties: { code: { type: "string" } }, required: ["code"] };
export const configSchema = { type: "object", properties: { unit: { type: "string", default: "cm" } } };

export function handler({ code }: { code: string }): unknown {
  return new AsyncFunction(...Object.keys(scope), code)(...Object.values(scope));
}
