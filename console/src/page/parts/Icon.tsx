import type { JSX } from "preact";

const PATHS = {
  cell: "M8 1.5l5.7 3.25v6.5L8 14.5l-5.7-3.25v-6.5zM8 6.3a1.7 1.7 0 100 3.4 1.7 1.7 0 000-3.4",
  read: "M4 2h5l3 3v9H4zM6.5 8h3M6.5 10.8h3",
  write: "M2.5 13.5l.8-3.3L11 2.5 13.5 5l-7.7 7.7zM9.3 4.2l2.5 2.5",
  net: "M8 2a6 6 0 100 12A6 6 0 008 2M2 8h12M8 2c-3 3-3 9 0 12 3-3 3-9 0-12",
  secret: "M3.5 7.5h9V14h-9zM5.5 7.5V4.8a2.5 2.5 0 015 0v2.7",
  run: "M3 4.5L6.5 8 3 11.5M8.5 12H13",
  setting: "M2.5 5h11M2.5 11h11M6 3v4M10 9v4",
  plus: "M8 3v10M3 8h10",
  cross: "M4 4l8 8M12 4l-8 8",
  back: "M10 3L5 8l5 5",
  play: "M5 3l8 5-8 5z",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9M10.3 10.3L14 14",
  clock: "M8 2a6 6 0 100 12A6 6 0 008 2M8 4.8V8l2.2 1.5",
  question: "M8 2a6 6 0 100 12A6 6 0 008 2M6.3 6.5a1.7 1.7 0 113 1.1C8.7 8.2 8 8.3 8 9.1M8 11.2v.1",
  drop: "M8 2v8M5 7l3 3 3-3M2.5 11v2.5h11V11",
  moon: "M13.5 9.5A5.8 5.8 0 116.5 2.5a5 5 0 007 7",
  sun: "M8 5.5a2.5 2.5 0 100 5 2.5 2.5 0 000-5M8 1.5V3M8 13v1.5M1.5 8H3M13 8h1.5M3.4 3.4l1 1M11.6 11.6l1 1M3.4 12.6l1-1M11.6 4.4l1-1",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
