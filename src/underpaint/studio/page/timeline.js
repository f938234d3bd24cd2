// A clip's timeline: the frame to preview, and the part to paint.

import { $, list, load, set, show, write } from "./dom.js";
import { clock } from "./orders.js";
import { shownResult } from "./results.js";
import { edit, state, watch } from "./state.js";

const THUMBNAILS = 8;
const MOST_STEPS = 10_000; // of a slider; up to this many, each is a frame

const stepsOf = ({ seconds, rate }) => Math.min(Math.max(Math.round(seconds * rate), 1), MOST_STEPS);

for (const name of ["time", "start", "end"]) {
  $(name).oninput = () => {
    const { start, end, source: { clip } } = state.work;
    const step = clip.seconds / stepsOf(clip);
    const [least, most] = { time: [start, end - step], start: [0, end - step], end: [start + step, clip.seconds] }[name];
    const value = Math.max(Math.min(($(name).value / stepsOf(clip)) * clip.seconds, most), least);
    edit({ [name]: value, time: name === "end" ? Math.max(value - step, start) : value });
  };
}

watch(({ work, camera, lost }) => {
  const { source, time, start, end } = work;
  if (show("timeline", source?.clip && !camera && !shownResult()).hidden) return;
  const [{ seconds }, max] = [source.clip, stepsOf(source.clip)];
  for (const name of ["time", "start", "end"]) {
    set(name, { max, value: Math.round((work[name] / seconds) * max), ariaValueText: clock(work[name]) });
    $("track").style.setProperty(`--${name}`, `${(100 * work[name]) / seconds}%`);
  }
  write("time-label", `Frame at ${clock(time)}`);
  write("span-label", `Paint ${clock(start)} to ${clock(end)}`);
  const frames = Array.from({ length: lost.includes(source.id) ? 0 : THUMBNAILS }, (_, i) => ({
    address: `api/files/${source.id}/frames/${(((i + 0.5) * seconds) / THUMBNAILS).toFixed(4)}`,
  }));
  list($("film"), "film-frame", frames, "address", (part, { address }) => load(part(), address));
});
