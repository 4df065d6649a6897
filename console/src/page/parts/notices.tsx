// The console's ways of telling a person something.

import { type ComponentChildren, Fragment, type JSX } from "preact";
import { sentence, visible } from "../../shared/text.ts";
import { Icon, type IconName } from "./Icon.tsx";

/** Sets what is between backticks as code. Nothing else in the text has any meaning. */
export function Prose({ text }: { text: string }): JSX.Element {
  const parts = visible(text).split(/`([^`\n]+)`/);
  return (
    <>
      {parts.map((part, index) =>
        index % 2 ? <code key={index}>{part}</code> : <Fragment key={index}>{part}</Fragment>,
      )}
    </>
  );
}

interface NoticeProps {
  tone: "good" | "warn" | "bad";
  text: string;
  /** A way to act on it. */
  children?: ComponentChildren;
}

export function Notice({ tone, text, children }: NoticeProps): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <p>
        <Prose text={sentence(text)} />
      </p>
      {children}
    </div>
  );
}

export function Empty({
  icon,
  title,
  children,
}: {
  icon: IconName;
  title: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Panel({
  title,
  extra,
  children,
}: {
  title: string;
  extra?: ComponentChildren;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {extra}
      </header>
      {children}
    </section>
  );
}
