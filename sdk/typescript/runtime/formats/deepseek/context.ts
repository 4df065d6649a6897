// The `ctx` that a plugin gets, and what the plugin has done with it.

import { parse } from "../../schema.ts";
import type { Json } from "../../tool.ts";
import { only } from "../only.ts";
import { createCredentials } from "./credentials.ts";
import type { Definition } from "./dsh-tools.ts";
import { Events } from "./events.ts";
import { files } from "./files.ts";
import { type Plugin, requiredServices, toPlugin } from "./plugin.ts";
import { Prompt } from "./prompt.ts";
import { createRegistry } from "./registry.ts";
import { createSettings } from "./settings.ts";

/** The members that the stand-ins for the harness's packages use. */
export interface Context {
  get(name: string): unknown;
  provide(name: string, service: unknown): void;
  inject(services: unknown, start: (ctx: object) => unknown): Promise<void>;
}

const ABSENT = "a plugin has tools, fs, systemPrompt, settings, credentials and logger here";

function createLogger(): object {
  const at =
    (level: "debug" | "info" | "warn" | "error") =>
    (...parts: unknown[]) =>
      console[level](...parts);
  const logger = { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
  return Object.assign(() => logger, logger);
}

export class Harness {
  readonly definitions = new Set<Definition>();
  readonly sections = new Map<string, Json>();
  readonly prompt = new Prompt();
  readonly events = new Events();
  /** Every service that was asked for, whether or not it is here. */
  readonly wanted = new Set<string>();
  /** Inner plugins that have not started, for want of a service. */
  readonly waiting = new Map<Plugin, unknown>();

  readonly #starting: Promise<void>[] = [];
  readonly #services = new Map<string, unknown>([
    ["tools", createRegistry(this.definitions)],
    ["fs", files],
    ["systemPrompt", this.prompt.service()],
    ["settings", createSettings(this.sections)],
    ["credentials", createCredentials()],
    ["logger", createLogger()],
  ]);

  has(service: string): boolean {
    return this.#services.has(service);
  }

  /** The services that the plugin, or a part of it, asked for in vain. */
  absent(): string[] {
    const awaited = [...this.waiting.keys()].flatMap((plugin) => plugin.requires);
    return [...new Set([...this.wanted, ...awaited])].filter((name) => !this.has(name));
  }

  /** The outermost plugin starts even without a service that it requires, since its tools may not use that. */
  async run(plugin: Plugin, config: unknown): Promise<void> {
    for (const name of plugin.requires) this.wanted.add(name);
    await plugin.start(this.#contextFor(plugin), config);
    // The list grows as inner plugins add their own.
    for (const started of this.#starting) await started;
  }

  /** As in the harness, an inner plugin starts once its services are there, and never at once. */
  #add(plugin: Plugin, config: unknown): Promise<void> {
    if (!plugin.requires.every((name) => this.has(name))) {
      this.waiting.set(plugin, config);
      return Promise.resolve();
    }
    this.waiting.delete(plugin);
    for (const name of plugin.requires) this.wanted.add(name);
    const start = async (): Promise<void> => {
      const parsed = await parse(plugin.Config, config ?? {}, "invalid_config");
      await plugin.start(this.#contextFor(plugin), parsed);
    };
    const started = start();
    this.#starting.push(started);
    return started;
  }

  #get(name: string): unknown {
    this.wanted.add(name);
    return this.#services.get(name);
  }

  #provide(name: string, service: unknown): () => void {
    this.#services.set(name, service);
    for (const [plugin, config] of [...this.waiting]) this.#add(plugin, config);
    return () => this.#services.delete(name);
  }

  #contextFor({ requires }: Plugin): object {
    const members = {
      on: this.events.on,
      emit: this.events.emit,
      waterfall: this.events.waterfall,
      get: (name: string) => this.#get(name),
      provide: (name: string, service: unknown) => this.#provide(name, service),
      plugin: (plugin: unknown, config: unknown) => this.#add(toPlugin(plugin), config),
      inject: (services: unknown, start: Plugin["start"]) =>
        this.#add({ requires: requiredServices(services), takesConfig: false, start }, undefined),
      // The instance ends with the call, so nothing is left to dispose of.
      effect: (setUp: () => unknown) => setUp(),
    };
    return new Proxy(only("ctx", members, ABSENT), {
      get: (target, key) => {
        const name = String(key);
        if (this.has(name)) return this.#get(name);
        return requires.includes(name) ? only(`ctx.${name}`, {}, ABSENT) : Reflect.get(target, key);
      },
    });
  }
}
