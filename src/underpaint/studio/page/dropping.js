// Dropped and pasted files: styles on the gallery, a mask on the mask's controls, else the picture.

import { $ } from "./dom.js";
import { addStyles } from "./gallery.js";
import { loadMask } from "./mask.js";
import { open } from "./opening.js";

const TAKERS = { "pane-style": addStyles, "pane-mask": loadMask, stage: open };

const zoneOf = (node) => Object.keys(TAKERS).find((id) => $(id).contains(node)) ?? "stage";

function highlight(zone) {
  for (const id of Object.keys(TAKERS)) $(id).classList.toggle("dropping", id === zone);
}

function receive(zone, files) {
  if (files.length) TAKERS[zone]([...files]);
}

addEventListener("dragover", (event) => {
  event.preventDefault();
  highlight(zoneOf(event.target));
});
addEventListener("dragleave", () => highlight(null));
addEventListener("drop", (event) => {
  event.preventDefault();
  highlight(null);
  receive(zoneOf(event.target), event.dataTransfer.files);
});
addEventListener("paste", (event) => {
  receive(document.activeElement === $("style-file") ? "pane-style" : "stage", event.clipboardData.files);
});
