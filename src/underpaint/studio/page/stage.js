// The picture in the middle: before and after at any zoom, or a finished result.

import { $, load, paint, set, show, write } from "./dom.js";
import { VIDEOS, lossOf, resultSize } from "./orders.js";
import { best, bestPainting, current } from "./previews.js";
import { addressOf, shownResult } from "./results.js";
import { messageAt, state, update, watch } from "./state.js";

const HALF_ZOOM = 2400; // the longer side from which 50% is offered
const [frame, easel] = [$("frame"), $("easel")];
let drag = null;
let drawnZoom = 0;

export const isMasking = () => state.tab === "mask" && state.work.source && !state.camera;

/** How far the painting on the stage has come: "sketch", "stale", "done" or "none". */
function progressOf(after) {
  if (!after) return "none";
  if (current(state.zoom ? "whole painting" : "painting")) return "done";
  return current("sketch") || current("painting") ? "sketch" : "stale";
}

function drawFrame({ camera, work, split, zoom }) {
  const isFailed = lossOf(state) || current("painting")?.error;
  const before = camera ? camera.before : best("whole original", "original")?.bitmap;
  const after = camera ? camera.after : !isFailed && bestPainting()?.bitmap;
  const [width, height] = camera ? (camera.size ?? [4, 3]) : resultSize(work);
  paint($("before"), before);
  paint($("after"), after);
  frame.style.setProperty("--ratio", width / height);
  frame.style.setProperty("--split", `${split}%`);
  frame.classList.toggle("empty", !before);
  frame.classList.toggle("masking", Boolean(isMasking()));
  frame.dataset.shows = camera && after ? "live" : progressOf(after);
  zoomTo(camera ? 0 : zoom, width);
  return !isFailed && !["done", "live"].includes(frame.dataset.shows);
}

/** The middle of the view stays where it is. */
function zoomTo(zoom, width) {
  const middle = zoom !== drawnZoom && [
    (easel.scrollLeft + easel.clientWidth / 2) / easel.scrollWidth,
    (easel.scrollTop + easel.clientHeight / 2) / easel.scrollHeight,
  ];
  drawnZoom = zoom;
  frame.style.width = zoom ? `${width * zoom}px` : "";
  frame.classList.toggle("zoomed", zoom > 0);
  if (!middle) return;
  easel.scrollLeft = middle[0] * easel.scrollWidth - easel.clientWidth / 2;
  easel.scrollTop = middle[1] * easel.scrollHeight - easel.clientHeight / 2;
}

function drawResult(result) {
  const isVideo = result?.name.split(".").at(-1) in VIDEOS;
  for (const [id, isUsed] of [["player", isVideo], ["picture", result && !isVideo]]) {
    const address = isUsed ? addressOf(result) : null;
    if (address === $(id).getAttribute("src")) continue;
    $(id).pause?.();
    load(show(id, address), address);
    show("unshown", false);
  }
  show("caption", result);
  write("caption-text", result?.name);
}

function giveUp({ target }) {
  show(target, false);
  show("unshown", target.hasAttribute("src"));
}

function problemOf({ isOffline, camera, zoom }) {
  if (isOffline) return "The studio does not answer. Is it still running?";
  const failed = !camera && (current("painting")?.error ?? (zoom ? current("whole painting")?.error : null));
  return messageAt("stage") ?? lossOf(state) ?? (failed || null);
}

watch(({ work, camera, opening }) => {
  const result = shownResult();
  const hasFrame = !result && Boolean(work.source || camera);
  const isBusy = hasFrame && drawFrame(state);
  drawResult(result);
  show("frame", hasFrame);
  show("welcome", !result && !hasFrame);
  if (!$("welcome").hidden) load($("backdrop"), `api/styles/${encodeURIComponent(work.chosen[0].id)}/picture?large`);
  show("zooms", hasFrame && !camera);
  show("half-zoom", work.source && Math.max(...resultSize(work)) >= HALF_ZOOM);
  write("activity", opening?.label ?? (isBusy ? "Painting…" : null));
  write("stage-error", problemOf(state));
  write("stage-note", hasFrame && !camera ? work.source.notes.join(" ") : null);
  set(frame, { ariaBusy: isBusy });
});

// Dragging moves the divider; or, while zoomed and away from the divider, the picture.
frame.onpointerdown = (event) => {
  if (event.button || !event.isPrimary || isMasking()) return;
  frame.setPointerCapture(event.pointerId);
  const pans = state.zoom && !$("handle").contains(event.target);
  drag = { pans, x: event.clientX + easel.scrollLeft, y: event.clientY + easel.scrollTop };
  frame.onpointermove(event);
};
frame.onpointermove = ({ clientX, clientY }) => {
  if (!drag) return;
  if (drag.pans) return easel.scrollTo(drag.x - clientX, drag.y - clientY);
  const { left, width } = frame.getBoundingClientRect();
  update({ split: Math.min(Math.max((100 * (clientX - left)) / width, 0), 100) });
};
frame.onlostpointercapture = () => (drag = null);

$("close-result").onclick = () => update({ showing: null });
$("player").onerror = $("picture").onerror = giveUp;
// Of a codec that it lacks, a browser may play the sound alone.
$("player").onloadedmetadata = (event) => event.target.videoWidth || giveUp(event);
