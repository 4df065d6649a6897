import type { JSX } from "preact";

interface Props<T> {
  label: string;
  options: readonly T[];
  chosen: T;
  onChoose: (option: T) => void;
}

/** A row of buttons, of which one is pressed. */
export function Choice<T extends string>({ label, options, chosen, onChoose }: Props<T>): JSX.Element {
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map((option) => (
        <button key={option} type="button" aria-pressed={option === chosen} onClick={() => onChoose(option)}>
          {option}
        </button>
      ))}
    </fieldset>
  );
}
