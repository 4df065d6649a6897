// What all the tools of one plugin share in their manifests, and what the build says about the plugin.

import type { Json } from "../../tool.ts";
import { configSchemaOf, secretFields } from "./config.ts";
import type { Harness } from "./context.ts";
import { references } from "./dsh-credentials.ts";
import type { Plugin } from "./plugin.ts";
import { fieldsWithRole } from "./schemastery.ts";

function secretsOf(plugin: Plugin): string[] {
  const defaults = fieldsWithRole(plugin.Config, "credential-ref").map(([, field]) => field.meta.default);
  return [...new Set([...references, ...defaults])].filter((name): name is string => Boolean(name));
}

function needsOf(plugin: Plugin, harness: Harness): Json | undefined {
  const needs: Json = {};
  if (harness.wanted.has("fs")) needs.read = ["."];
  const secrets = secretsOf(plugin);
  if (secrets.length > 0) needs.secrets = secrets;
  return Object.keys(needs).length > 0 ? needs : undefined;
}

function notesOn(plugin: Plugin, harness: Harness): Set<string> {
  const notes = new Set<string>();
  const isAbsent = (name: string) => !harness.has(name);
  for (const name of [...harness.wanted].filter(isAbsent)) {
    const outcome = plugin.requires.includes(name) ? "A call that uses it fails" : "The plugin goes on without it";
    notes.add(`The service \`${name}\` is left out. ${outcome}.`);
  }
  for (const { requires } of harness.waiting.keys()) {
    notes.add(`The part of the plugin that injects \`${requires.filter(isAbsent).join("`, `")}\` is left out.`);
  }
  const events = harness.events.names().filter((name) => name !== "dispose");
  if (events.length > 0) notes.add(`It listens to ${events.join(", ")}, and hears only what it emits itself.`);
  if (harness.wanted.has("credentials")) {
    notes.add("A credential is the secret of the same name. Supply it with `toolcell secret set KEY --host HOST`.");
  }
  for (const [field, secret] of secretFields(plugin)) {
    notes.add(`Its config's \`${field}\` is a key. Supply it with \`toolcell secret set ${secret} --host HOST\`.`);
  }
  return notes;
}

export function describePlugin(plugin: Plugin, harness: Harness): { manifest: Json; notes: string[] } {
  const notes = notesOn(plugin, harness);
  const manifest = {
    instructions: harness.prompt.instructions(notes),
    configSchema: configSchemaOf(plugin, [...harness.sections.keys()]),
    needs: needsOf(plugin, harness),
  };
  return { manifest, notes: [...notes] };
}
