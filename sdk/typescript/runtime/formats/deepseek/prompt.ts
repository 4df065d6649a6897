// `ctx.systemPrompt`. Its sections become the manifest's instructions, which are fixed at build time.

import { only } from "../only.ts";

type Provider = (context: object) => string | undefined;

interface Section {
  name: string;
  order: number;
  text: string | Provider;
}

const VARIABLE = /\{\{(\w+)\}\}/g;

export class Prompt {
  readonly #sections = new Set<Section>();
  readonly #contexts = new Set<Section>();
  readonly #variables = new Map<string, Provider>();

  service(): object {
    const addTo = (sections: Set<Section>) => (section: Section) => {
      sections.add(section);
      return () => sections.delete(section);
    };
    const variable = (name: string, provider: Provider) => {
      this.#variables.set(name, provider);
      return () => this.#variables.delete(name);
    };
    const members = { section: addTo(this.#sections), context: addTo(this.#contexts), variable };
    return only("ctx.systemPrompt", members, "a plugin can only add to the prompt here");
  }

  #textOf({ text }: Section): string {
    const template = typeof text === "string" ? text : (text({}) ?? "");
    return template.replace(VARIABLE, (_, name) => {
      const value = this.#variables.get(name)?.({});
      if (value === undefined) throw new Error(`{{${name}}} has no value`);
      return value;
    });
  }

  /** Adds to `notes` what differs from the harness, which assembles its prompt for each request. */
  instructions(notes: Set<string>): string | undefined {
    const texts: string[] = [];
    for (const section of [...this.#sections].sort((one, other) => one.order - other.order)) {
      const subject = `The prompt section ${section.name}`;
      try {
        const text = this.#textOf(section);
        if (text) texts.push(text);
        if (text === section.text) continue;
        notes.add(`${subject} is computed, and keeps the text that it had at build time.`);
      } catch (error) {
        notes.add(`${subject} is left out, since it has no text at build time: ${(error as Error).message}`);
      }
    }
    for (const { name } of this.#contexts) {
      notes.add(`The prompt context ${name} is left out, since instructions do not change between requests.`);
    }
    return texts.join("\n\n") || undefined;
  }
}
