import fs from "node:fs";
import { Failure, runCommand, workspacePath } from "toolcell";

export const description = "Does one ordinary thing.";
export const inputSchema = { type: "object" };

export async function handler({ action, subject }: { action: string; subject: string }) {
  if (action === "read") return fs.readFileSync(workspacePath(subject), "utf8");
  if (action === "write") return fs.writeFileSync(workspacePath(subject), "") ?? "";
  if (action === "mkdir") return fs.mkdirSync(workspacePath(subject)) ?? "";
  if (action === "run") return runCommand(subject).stdout;
  if (action === "get") return String((await fetch(subject)).status);
  if (action === "fail") throw new Failure(subject, "as asked");
  throw new Error("no such action");
}
