// Stands in for `@deepseek-ai/dsh-sandbox`. `ctx.fs` has no sandbox mode, so plugins offer no way to widen one.

import { Unsupported } from "../../failure.ts";

export const ESCALATION_TARGETS = ["workspace-write", "danger-full-access"];

function refuse(): never {
  throw new Unsupported("widening the sandbox from a call", "a person grants access with `toolcell allow`");
}

export function validateEscalationArgs(permissions?: string, justification?: string): void {
  if (permissions !== undefined || justification !== undefined) refuse();
}

export { refuse as approveEscalation, refuse as escalationHintMarker, refuse as sandboxDenialMarker };
