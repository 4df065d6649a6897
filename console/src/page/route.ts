// Where the person is, kept in the address so that Back and reloading work.

import { signal } from "@preact/signals";

export const route = signal<string[]>([]);

/** Every part is a tool's name or a word of ours, and needs no escaping. */
export function link(...parts: string[]): string {
  return `#/${parts.join("/")}`;
}

export function followAddress(): void {
  const read = () => {
    // A new address from `toolcell ui` was pasted into this tab.
    if (/^#(token|ticket)=/.test(location.hash)) location.reload();
    else route.value = location.hash.split("/").slice(1).filter(Boolean);
  };
  addEventListener("hashchange", read);
  read();
}
