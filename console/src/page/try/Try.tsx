import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { Choice } from "../../shared/Choice.tsx";
import { isObject } from "../../shared/mcp.ts";
import { messageOf } from "../api.ts";
import { toast } from "../parts/dialogs.tsx";
import { Icon } from "../parts/Icon.tsx";
import { Empty, Notice, Panel } from "../parts/notices.tsx";
import { link } from "../route.ts";
import type { Tool } from "../types.ts";
import { Result } from "./Result.tsx";
import { Fields } from "./SchemaForm.tsx";
import { initial } from "./schema.ts";
import { startNewConversation, useRun } from "./useRun.ts";

const RUN_KEYS = /Mac/.test(navigator.userAgent) ? "⌘ ↵" : "Ctrl ↵";

function forget(): void {
  startNewConversation();
  toast("The next call starts a new conversation");
}

export function Try({ tool }: { tool: Tool }): JSX.Element {
  const [value, setValue] = useState(() => initial(tool.formSchema, true));
  /** Set while the input is edited as JSON. */
  const [raw, setRaw] = useState<string>();
  const [fault, setFault] = useState("");
  const form = useRef<HTMLFormElement>(null);
  const { run, isRunning, start, answer, cancel } = useRun(tool);

  const checked = (): object | undefined => {
    try {
      const input = raw === undefined ? value : JSON.parse(raw);
      if (!isObject(input)) throw new Error("it must be in braces");
      setFault("");
      return input;
    } catch (error) {
      setFault(`The input is not a JSON object: ${messageOf(error)}`);
    }
  };
  const switchTo = (mode: string) => {
    const input = checked();
    if (!input) return;
    setValue(input);
    setRaw(mode === "JSON" ? (raw ?? JSON.stringify(input, null, 2)) : undefined);
  };
  const call = (dryRun: boolean) => {
    if (!isRunning && form.current?.reportValidity() && checked()) start(raw ?? JSON.stringify(value), dryRun);
  };
  const submit = (event: Event) => {
    event.preventDefault();
    call(false);
  };
  const hasFields = Object.keys(tool.formSchema.properties ?? {}).length > 0;
  return (
    <div class="stack loose">
      {tool.pending.length > 0 && (
        <Notice
          tone="warn"
          text={
            tool.lapsed
              ? "Its file has changed since you approved it, so it runs with nothing granted"
              : "It asks for access that you have not given, and runs without it"
          }
        >
          <a class="link" href={link("tools", tool.name, "grants")}>
            Review
          </a>
        </Notice>
      )}
      <div class="try">
        <Panel
          title="Input"
          extra={
            <Choice
              label="Edit as"
              options={["Form", "JSON"]}
              chosen={raw === undefined ? "Form" : "JSON"}
              onChoose={switchTo}
            />
          }
        >
          <form
            ref={form}
            class="body stack form"
            onSubmit={submit}
            onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(event)}
          >
            {raw === undefined ? (
              <Fields schema={tool.formSchema} value={value} onChange={setValue} />
            ) : (
              <textarea
                class="mono raw"
                aria-label="Input as JSON"
                spellcheck={false}
                value={raw}
                onInput={(event) => setRaw(event.currentTarget.value)}
              />
            )}
            {raw === undefined && !hasFields && <p class="muted">Its schema names no fields.</p>}
            {fault && <Notice tone="bad" text={fault} />}
            {(tool.runsOnce || tool.prerequisites.length > 0) && (
              <p class="hint">
                Its call rules apply to this page's calls.{" "}
                <button type="button" class="link" onClick={forget}>
                  Start a new conversation
                </button>
              </p>
            )}
            <div class="actions launch">
              <button type="submit" class="button primary" aria-disabled={isRunning}>
                <Icon name="play" /> Run
              </button>
              <button type="button" class="button" aria-disabled={isRunning} onClick={() => call(true)}>
                Dry run
              </button>
              {isRunning && run?.id ? (
                <button type="button" class="button" onClick={cancel}>
                  Cancel
                </button>
              ) : (
                <kbd>{RUN_KEYS}</kbd>
              )}
            </div>
          </form>
        </Panel>
        {run ? (
          <Result key={run.key} run={run} onAnswer={answer} />
        ) : (
          <Empty icon="play" title="Run it to see its result">
            You get the card that people see, beside the text that the model reads. A dry run shows the diff, and
            changes nothing.
          </Empty>
        )}
      </div>
    </div>
  );
}
