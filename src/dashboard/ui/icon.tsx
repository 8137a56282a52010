import type { VNode } from "preact";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5z";

const PATHS = {
  alert: "M8 2.2 14.3 13.3H1.7zM8 6.5v3M8 11.4v.1",
  bolt: "M9 1.75 3 9.25h4.5l-.5 5 6-7.5H8.5z",
  check: `${RING}M5.4 8.2l1.8 1.8 3.4-3.8`,
  clock: `${RING}M8 4.8V8l2.2 1.4`,
  close: "M4 4l8 8M12 4l-8 8",
  cross: `${RING}M5.9 5.9l4.2 4.2M10.1 5.9l-4.2 4.2`,
  dash: `${RING}M5.5 8h5`,
  edit: "M10.8 2.6l2.6 2.6-7.7 7.7-3.3.7.7-3.3zM9.3 4.1l2.6 2.6",
  history: "M2.3 8.5a5.75 5.75 0 1 0 1.5-4.4L2.3 5.7M2.3 2.6v3.1h3.1M8 5.2v3l2 1.2",
  info: `${RING}M8 7.5v3.3M8 5.2v.1`,
  left: "M10 3.5 5.5 8l4.5 4.5",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  play: "M4.75 3v10l8-5z",
  plus: "M8 3v10M3 8h10",

  retry: "M13.7 8.5a5.75 5.75 0 1 1-1.5-4.4l1.5 1.6M13.7 2.6v3.1h-3.1",
  right: "M6 3.5 10.5 8 6 12.5",
  search: "M7 2.25a4.75 4.75 0 1 0 0 9.5 4.75 4.75 0 0 0 0-9.5zM10.5 10.5l3.3 3.3",
  "sign-out": "M6.5 2.5H3v11h3.5M10.5 5l3 3-3 3M13.5 8h-7",
  skip: `${RING}M5.3 6l2 2-2 2M8.8 6l2 2-2 2`,
  spinner: "M8 1.75A6.25 6.25 0 1 1 1.75 8",
  stop: `${RING}M3.6 12.4l8.8-8.8`,
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" data-icon={name} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
