// A form made from a JSON Schema. It only edits the value; the host is what validates it.

import type { JSX } from "preact";
import { useId, useRef } from "preact/hooks";
import { isObject } from "../../shared/mcp.ts";
import { visible } from "../../shared/text.ts";
import { Icon } from "../parts/Icon.tsx";
import { Prose } from "../parts/notices.tsx";
import type { Schema } from "../types.ts";
import { controlFor, fieldOf, initial, isNeeded, simplified } from "./schema.ts";

interface Props {
  schema: Schema;
  value: unknown;
  onChange: (value: unknown) => void;
}

interface FieldProps extends Props {
  name: string;
  isRequired: boolean;
}

export function Fields({ schema, value, onChange }: Props): JSX.Element {
  return (
    <>
      {Object.entries(schema.properties ?? {}).map(([name, field]) => (
        <Field
          key={name}
          name={name}
          schema={field}
          isRequired={isNeeded(schema, name)}
          value={fieldOf(value, name)}
          onChange={(changed) => onChange({ ...(isObject(value) ? value : {}), [name]: changed })}
        />
      ))}
    </>
  );
}

function Items({ name, schema, value, isRequired, onChange }: FieldProps): JSX.Element {
  const items: unknown[] = Array.isArray(value) ? value : [];
  // Controls keep what was typed, so each must stay with its item when another is removed.
  const keys = useRef<symbol[]>([]).current;
  while (keys.length < items.length) keys.push(Symbol());
  const remove = (index: number) => {
    keys.splice(index, 1);
    onChange(items.length > 1 || isRequired || schema.default ? items.toSpliced(index, 1) : undefined);
  };
  return (
    <>
      {items.map((item, index) => (
        <div key={keys[index]} class="item">
          <Field
            name={`${name} ${index + 1}`}
            schema={schema.items ?? {}}
            isRequired
            value={item}
            onChange={(changed) => onChange(items.with(index, changed))}
          />
          <button
            type="button"
            class="button quiet"
            aria-label={`Remove ${name} ${index + 1}`}
            onClick={() => remove(index)}
          >
            <Icon name="cross" />
          </button>
        </div>
      ))}
      <button type="button" class="link" onClick={() => onChange([...items, initial(schema.items ?? {}, true)])}>
        <Icon name="plus" /> Add to {visible(name)}
      </button>
    </>
  );
}

function Group(props: FieldProps): JSX.Element {
  const { name, schema, value, isRequired, onChange } = props;
  if (value === undefined && !isRequired) {
    return (
      <button type="button" class="link" onClick={() => onChange(initial(schema, true))}>
        <Icon name="plus" /> Set {visible(name)}
      </button>
    );
  }
  return (
    <>
      <Fields {...props} />
      {!isRequired && (
        <button type="button" class="link" onClick={() => onChange(undefined)}>
          Leave out {visible(name)}
        </button>
      )}
    </>
  );
}

function Input({ id, schema, value, isRequired, onChange }: FieldProps & { id: string }): JSX.Element {
  const first = useRef(value).current;
  const common = { id, "aria-describedby": `${id}-hint` };
  switch (controlFor(schema)) {
    case "options": {
      const options = schema.enum ?? [];
      const chosen = options.findIndex((option) => JSON.stringify(option) === JSON.stringify(value));
      return (
        <select {...common} value={chosen} onChange={(event) => onChange(options[Number(event.currentTarget.value)])}>
          {(!isRequired || chosen < 0) && <option value={-1}>Not set</option>}
          {options.map((option, index) => (
            <option key={index} value={index}>
              {visible(typeof option === "string" ? option : JSON.stringify(option))}
            </option>
          ))}
        </select>
      );
    }
    case "boolean":
      return (
        <input
          {...common}
          type="checkbox"
          checked={value === true}
          onChange={(event) => onChange(event.currentTarget.checked)}
        />
      );
    case "number":
      return (
        <input
          {...common}
          type="number"
          required={isRequired}
          step={schema.type === "integer" ? 1 : "any"}
          defaultValue={typeof first === "number" ? first : ""}
          onInput={({ currentTarget: input }) => onChange(input.value ? input.valueAsNumber : undefined)}
        />
      );
    case "string":
      return (
        <textarea
          {...common}
          rows={1}
          spellcheck={false}
          value={typeof value === "string" ? value : ""}
          onInput={({ currentTarget: input }) => onChange(input.value || (isRequired ? "" : undefined))}
        />
      );
    default: {
      const parse = ({ currentTarget: input }: { currentTarget: HTMLTextAreaElement }) => {
        try {
          onChange(input.value.trim() ? JSON.parse(input.value) : undefined);
          input.setCustomValidity("");
        } catch {
          input.setCustomValidity('Write JSON here, such as "text", 12 or {"a": 1}.');
        }
      };
      return (
        <textarea
          {...common}
          class="mono"
          rows={1}
          spellcheck={false}
          required={isRequired}
          placeholder="JSON"
          defaultValue={JSON.stringify(first)}
          onInput={parse}
        />
      );
    }
  }
}

function Field(given: FieldProps): JSX.Element {
  const id = useId();
  const props = { ...given, schema: simplified(given.schema) };
  const { name, schema, isRequired } = props;
  const control = controlFor(schema);
  const optional = !isRequired && control !== "boolean" && <span class="optional">optional</span>;
  const hint = typeof schema.description === "string" && (
    <p id={`${id}-hint`} class="hint">
      <Prose text={schema.description} />
    </p>
  );
  if (control === "object" || control === "array") {
    return (
      <fieldset class="field">
        <legend>
          {visible(name)}
          {optional}
        </legend>
        {hint}
        <div class={`nested ${control}`}>{control === "object" ? <Group {...props} /> : <Items {...props} />}</div>
      </fieldset>
    );
  }
  return (
    <div class={`field ${control}`}>
      <div class="caption">
        <label for={id}>{visible(name)}</label>
        {optional}
      </div>
      <Input id={id} {...props} />
      {hint}
    </div>
  );
}
