import { computed, effect, signal } from "@preact/signals";

const KEY = "toolcell-theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const isSystemDark = signal(system.matches);
const chosen = signal(localStorage.getItem(KEY));

export const theme = computed(() => chosen.value ?? (isSystemDark.value ? "dark" : "light"));

/** Switching back to the system's theme follows the system again. */
export function switchTheme(): void {
  const other = theme.value === "dark" ? "light" : "dark";
  chosen.value = (other === "dark") === isSystemDark.value ? null : other;
  if (chosen.value) localStorage.setItem(KEY, other);
  else localStorage.removeItem(KEY);
}

system.addEventListener("change", ({ matches }) => {
  isSystemDark.value = matches;
});
effect(() => {
  document.documentElement.style.colorScheme = theme.value;
});
