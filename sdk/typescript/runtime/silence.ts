// The host keeps no logs of `render`, and the engine traps if it writes to the console without a workspace.

export function silenceConsole(): void {
  for (const method of ["log", "info", "warn", "error", "debug", "trace"] as const) console[method] = () => {};
}
