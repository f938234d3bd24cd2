// Fetching the pictures that the state calls for. Each reply is filed under the view that it
// answers, so a late one can never pass for the current one.

import { lookOf, lossOf, methodOf, resultSize, spanOf } from "./orders.js";
import { ask, sleep } from "./server.js";
import { state, update, watch } from "./state.js";

// These are quick, and are left to finish: while a slider moves, a stale answer beats none.
const QUICK = ["original", "sketch", "mask"];
const PAINTINGS = ["whole painting", "painting", "sketch"];
const SETTLING = 200; // milliseconds without a change, before slow work that may be in vain
// A large screen outresolves the small copy, so in idle time it gets the whole picture, reduced.
const SHARP = { screen: 1100, areas: [0.7e6, 30e6], delay: 800 };

const running = new Map();
let count = 0;

export const posterTime = (source) => (source.clip ? Math.round(source.clip.seconds * 50) / 100 : 0);

function sharpSide(work) {
  const [width, height] = resultSize(work);
  const side = Math.round(0.7 * innerWidth * devicePixelRatio);
  return side > SHARP.screen && SHARP.areas[0] < width * height && width * height < SHARP.areas[1] ? side : null;
}

/** The views that the state calls for, by slot, each with its key. */
function viewsOf(state) {
  const { source, time, mode, method } = state.work;
  if (!source || state.camera || lossOf(state)) return new Map();
  const [look, clip] = [lookOf(state), spanOf(state.work)];
  const view = (kind, more) => ({ source: source.id, time, kind, ...more });
  const whole = { whole: true, side: state.zoom ? null : sharpSide(state.work) };
  const isWhole = state.zoom || whole.side;
  const regions = look.mask?.regions ? { size: source.size, regions: true } : null;
  const plain = { ...look, strength: 1, keep_colors: false, size: null, enlarge: false, mask: regions };
  const tiles = state.styles.filter(({ id }) => !state.lost.includes(id)).map(({ id, kind }) => {
    const alone = { styles: [id], ...(mode === "art" && kind !== "lut" ? { mode, method } : { mode: "photo" }) };
    return [`tile ${id}`, view("tile", { time: posterTime(source), look: alone })];
  });
  const views = [
    ["original", view("original")],
    ["sketch", view("sketch", { look, clip })],
    ["painting", view("painting", { look, clip })],
    look.mask && ["mask", view("mask", { look: { mask: look.mask } })],
    isWhole && ["whole original", view("original", { look: { size: look.size, enlarge: look.enlarge }, ...whole })],
    isWhole && ["whole painting", view("painting", { look, clip, ...whole })],
    methodOf(state) === "brushwork" && ["groundwork", view("groundwork", { look: plain })],
    ...tiles,
  ];
  return new Map(views.filter(Boolean).map(([slot, view]) => [slot, { view, key: JSON.stringify(view) }]));
}

let known = {};

/** As `viewsOf`, but worked out only when something changed that it depends on. */
function views() {
  const parts = ["work", "styles", "lost", "camera", "zoom"];
  if (parts.some((name) => known[name] !== state[name])) known = { ...state, views: viewsOf(state) };
  return known.views;
}

/** A slot's picture or error, if it answers the work as it is now. */
export function current(slot) {
  const picture = state.pictures[slot];
  return picture && picture.key === views().get(slot)?.key ? picture : null;
}

/** The best picture in these slots: the first that is current, or else the latest of this source. */
export function best(...slots) {
  const own = slots.map((slot) => state.pictures[slot]).filter((x) => x?.bitmap && x.source === state.work.source?.id);
  return slots.map(current).find((x) => x?.bitmap) ?? own.toSorted((a, b) => b.number - a.number)[0] ?? null;
}

export const bestPainting = () => best(...PAINTINGS);

/** The slots that should be on their way now. Quick answers come first, and tiles last. */
function due() {
  const missing = (...slots) => slots.filter((slot) => views().has(slot) && !current(slot));
  const first = missing("original", ...(state.tab === "mask" ? ["mask"] : []));
  if (!current("painting")) return [...first, ...missing("sketch", "painting").slice(0, 1)];
  const whole = missing("whole painting", "whole original");
  if (state.zoom && whole.length) return [...first, ...whole];
  if (state.results.some((result) => result.state === "running")) return first;
  return [...first, ...missing("groundwork", ...whole, ...state.visible.map((id) => `tile ${id}`)).slice(0, 1)];
}

async function fetchInto(slot) {
  const { view, key } = views().get(slot);
  const request = { key, source: view.source, number: ++count };
  const control = new AbortController();
  running.set(slot, { ...request, control });
  if (view.side && view.kind === "painting") await sleep(SHARP.delay);
  else if (!QUICK.includes(slot) && (state.isSliding || view.kind !== "painting")) await sleep(SETTLING);
  const answer = await ask("preview", view, control.signal)
    .then(async (blob) => ({ bitmap: await createImageBitmap(blob) }))
    .catch((error) => ({ error: error.message }));
  if (control.signal.aborted) return;
  running.delete(slot);
  update({ pictures: { ...state.pictures, [slot]: { ...request, ...answer } } });
}

watch(() => {
  const slots = due();
  for (const [slot, { key, source, control }] of running) {
    const wanted = views().get(slot);
    const isUseful = QUICK.includes(slot) ? source === wanted?.view.source : key === wanted?.key && slots.includes(slot);
    if (isUseful) continue;
    control.abort();
    running.delete(slot);
  }
  for (const slot of slots) if (!running.has(slot)) fetchInto(slot);
});
