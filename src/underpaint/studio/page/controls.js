// The plain controls. Each names its field: `data-work` one of the work's, `data-page` the page's.

import { $, list, set, show, write } from "./dom.js";
import { VIDEOS, codecsOf, formatsOf, hasLut, methodOf, resultSize } from "./orders.js";
import { edit, state, update, watch } from "./state.js";

const controls = document.querySelectorAll("[data-work], [data-page]");

function read({ type, value, checked, validity, dataset }) {
  if (type === "checkbox") return checked;
  if (validity.badInput) return "?"; // a number field hides what it cannot read
  return type === "range" || "number" in dataset ? Number(value) : value;
}

for (const control of controls) {
  const { work, page } = control.dataset;
  control.addEventListener("input", () => (work ? edit : update)({ [work ?? page]: read(control) }));
  if (control.tagName === "BUTTON") control.onclick = () => update({ [page]: read(control) });
}
$("format").addEventListener("input", () => state.work.codec in codecsOf(state.work) || edit({ codec: "" }));
addEventListener("pointerdown", ({ target }) => target.type === "range" && update({ isSliding: true }));
for (const type of ["pointerup", "pointercancel"]) {
  addEventListener(type, () => state.isSliding && update({ isSliding: false }));
}

function drawControl(control) {
  const { work, page } = control.dataset;
  const value = work ? state.work[work] : state[page];
  if (control.tagName === "BUTTON") set(control, { ariaPressed: value === read(control) });
  else if (control.type === "radio") set(control, { checked: value === read(control) });
  else if (control.type === "checkbox") set(control, { checked: value });
  else if (value !== read(control)) control.value = value;
}

function drawOptions(id, labels) {
  const options = Object.entries(labels).map(([value, textContent]) => ({ value, textContent }));
  list($(id), "option", options, "value", (part, option) => set(part(), option));
}

function drawAdjust({ work }) {
  const method = methodOf(state);
  write("strength-value", `${work.strength}%`);
  write("detail-value", `${work.detail}%`);
  write("stroke-value", work.stroke < 1 ? "Finest" : `${work.stroke}×`);
  for (const id of ["method-row", "stroke-row"]) show(id, method);
  show("detail-row", method === "brushwork");
  show("palette-row", !method && !hasLut(state));
  show("palette-slider", !work.autoPalette);
  write("palette-value", `${work.palette}%`);
  show("fades", work.source?.clip);
  show("old-style", method && method !== work.method);
}

function drawOutput({ work, camera, showsPassphrase }) {
  const { source, reversible, lock, format } = work;
  const isReduced = source && Math.max(...resultSize(work)) < Math.max(...source.size);
  set("output", { disabled: !source || Boolean(camera) });
  drawOptions("format", formatsOf(source));
  drawOptions("codec", { "": "Automatic", ...codecsOf(work) });
  show("encoding", format in VIDEOS);
  write("quality-value", work.quality);
  set("size", { placeholder: source ? Math.max(...source.size) : "" });
  write("size-note", work.mode === "art" ? "A larger size gets brushwork at that size." : "A photograph is never enlarged.");
  show("panorama-row", source && !source.is_panorama && Math.abs(source.size[0] / source.size[1] - 2) < 0.02);
  show("hiding", !source?.clip);
  show("hiding-details", reversible);
  show("hides-less", format === "jpg");
  show("hides-smaller", isReduced);
  show("locking", lock);
  for (const id of ["passphrase", "repeat"]) set(id, { type: showsPassphrase ? "text" : "password" });
}

watch(({ tab }) => {
  document.body.dataset.tab = tab;
  for (const pane of document.querySelectorAll(".pane")) show(pane, pane.id === `pane-${tab}`);
  drawAdjust(state);
  drawOutput(state);
  controls.forEach(drawControl);
});
