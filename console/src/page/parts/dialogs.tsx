// Questions that stop the page, and short messages that do not.

import { signal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { messageOf } from "../api.ts";
import { Notice } from "./notices.tsx";

const TOAST_MS = 6000;

interface Question {
  title: string;
  body: ComponentChildren;
  /** The words on the button that agrees. */
  yes: string;
}

interface Open extends Question {
  settle: (answer?: FormData) => void;
}

const questions = signal<Open[]>([]);
const message = signal<{ tone: "good" | "bad"; text: string } | undefined>(undefined);

/** Resolves to the fields of the body if the person agrees. */
export function ask(question: Question): Promise<FormData | undefined> {
  return new Promise((resolve) => {
    const settle = (answer?: FormData) => {
      questions.value = questions.value.filter((other) => other.settle !== settle);
      resolve(answer);
    };
    questions.value = [...questions.value, { ...question, settle }];
  });
}

export function toast(text: string, tone: "good" | "bad" = "good"): void {
  const shown = { tone, text };
  message.value = shown;
  // A failure stays until it is dismissed.
  if (tone === "good") setTimeout(() => message.value === shown && dismiss(), TOAST_MS);
}

export function report(error: unknown): void {
  toast(messageOf(error), "bad");
}

function dismiss(): void {
  message.value = undefined;
}

/** The second half of a double click was aimed at what opened the dialog. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.preventDefault();
}

function Dialog({ title, body, yes, settle }: Open): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    // The focus has gone to a button, which in a long question is at the end.
    dialog.current?.scrollTo(0, 0);
  }, []);
  const close = ({ currentTarget: closed }: { currentTarget: HTMLDialogElement }) =>
    settle(closed.returnValue === "yes" ? new FormData(closed.querySelector("form") ?? undefined) : undefined);
  return (
    <dialog ref={dialog} aria-label={title} onClose={close}>
      <form method="dialog" class="stack">
        <h2>{title}</h2>
        {body}
        <div class="actions end">
          <button type="button" class="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button type="submit" class="button primary" value="yes" onClick={ignoreSecondClick}>
            {yes}
          </button>
        </div>
      </form>
    </dialog>
  );
}

export function Dialogs(): JSX.Element {
  const [question] = questions.value;
  return (
    <>
      {question && <Dialog key={question} {...question} />}
      <div class="toast" aria-live="polite">
        {message.value && (
          <Notice {...message.value}>
            <button type="button" class="link" onClick={dismiss}>
              Dismiss
            </button>
          </Notice>
        )}
      </div>
    </>
  );
}
