// Shows a conciv tool's component, with the props that conciv would give it.

import { createComponent, render } from "solid-js/web";
import type { CardProps, Extension } from "./conciv.ts";
import { type Call, connect } from "./view.ts";

const CALL_ID = "call";

function propsOf(name: string, { input = {}, isInputComplete, outcome }: Call, durationMs: number): CardProps {
  const state = isInputComplete ? "input-complete" : "input-streaming";
  const part = { type: "tool-call" as const, id: CALL_ID, name, arguments: JSON.stringify(input), input, state };
  if (!outcome) return { part, ctx: {} };
  const result = { type: "tool-result" as const, toolCallId: CALL_ID };
  if ("error" in outcome) {
    const { error } = outcome;
    return { part, result: { ...result, state: "error", content: error, error }, ctx: {}, durationMs };
  }
  const { value } = outcome;
  const content = typeof value === "string" ? value : JSON.stringify(value);
  return {
    part: { ...part, state: "complete", output: value },
    result: { ...result, state: "complete", content },
    ctx: {},
    durationMs,
  };
}

/** A folder of extensions is an array, with a gap for each file that is only a helper. */
export function mount(extensions: Extension | (Extension | undefined)[]): void {
  const name = decodeURIComponent(document.body.dataset.tool ?? "");
  const tools = [extensions].flat().flatMap((extension) => extension?.tools ?? []);
  const component = tools.find((tool) => tool.name === name)?.component;
  const main = document.querySelector("main");
  if (!component || !main) throw new Error(`the extension has no component for ${name}`);

  const started = performance.now();
  let dispose: (() => void) | undefined;
  connect(name, (call) => {
    const props = propsOf(name, call, Math.round(performance.now() - started));
    const state = { running: "running", complete: "done", error: "failed" }[props.result?.state ?? "running"];
    document.body.dataset.state = state;
    // Mounted anew each time, because a component that destructures its props would not update.
    dispose?.();
    main.replaceChildren();
    try {
      dispose = render(() => createComponent(component, props), main);
    } catch {
      main.textContent = props.result?.content ?? `${name} is running…`;
    }
  });
}
