// What the builder learns only after bundling. It appends these to the bundle as a hoisted
// function, so that no line of the bundle moves.

export interface Facts {
  /** Each tool's name in its source, and its description, input schema and manifest as text. */
  tools?: { name: string; description: string; inputSchema: string; manifest: string }[];
  /** JSON: what a suite says of itself. */
  suite?: string;
  /** JSON: the `Positions` of stack.ts. */
  positions: string;
  /** For each Unicode property that patterns may name, the inside of a character class. */
  properties: Record<string, string> | null;
  /** Where in its memory the engine points to its unhandled rejections. */
  rejectionsAddress?: number;
  /** The variables that a survey pretends to have. */
  environment?: [string, string][];
}

declare function toolcellFacts(): Facts;

export const facts: Facts = toolcellFacts();
