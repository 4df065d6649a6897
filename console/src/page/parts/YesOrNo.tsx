// A question in full. The buttons come after its last line, however long it is.

import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { visible } from "../../shared/text.ts";

/** It takes no other answer until `onAnswer` has settled. */
export function YesOrNo({ text, onAnswer }: { text: string; onAnswer: (yes: boolean) => Promise<void> }): JSX.Element {
  const shown = useMemo(() => visible(text), [text]);
  const isBusy = useRef(false);
  const answer = (yes: boolean) => async (event: MouseEvent) => {
    // The second half of a double click was aimed at whatever was here before.
    if (isBusy.current || event.detail > 1) return;
    isBusy.current = true;
    await onAnswer(yes);
    isBusy.current = false;
  };
  return (
    <>
      <pre class="text question">{shown}</pre>
      <div class="actions">
        <button type="button" class="button primary" onClick={answer(true)}>
          Yes
        </button>
        <button type="button" class="button" onClick={answer(false)}>
          No
        </button>
      </div>
    </>
  );
}
