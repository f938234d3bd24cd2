// A mask drawn with the pointer: white where the style goes.

import { $, coalesced, explained, release, upload } from "./server.js";

const SIDE = 640;

export const changes = new EventTarget();
const canvas = $("mask");
const pen = canvas.getContext("2d");
let ids = []; // of the mask and of its opposite
let isBlank = true;
let last = null;

export const masks = () => ids;

export function reset() {
  const factor = SIDE / Math.max($("before").width, $("before").height);
  canvas.width = Math.ceil($("before").width * factor);
  canvas.height = Math.ceil($("before").height * factor);
  use(null);
  clear();
}

function fill(colour, context = pen) {
  context.fillStyle = colour;
  context.fillRect(0, 0, canvas.width, canvas.height);
}

function adopt(newer) {
  release(...ids);
  ids = newer;
  $("mask-clear").disabled = isBlank;
}

function clear() {
  fill("black");
  isBlank = true;
  adopt([]);
}

function use(tool) {
  for (const id of ["mask-draw", "mask-erase"]) $(id).ariaPressed = id === tool;
  canvas.hidden = $("brush-row").hidden = !tool;
}

const send = coalesced(() => explained("mask-error", async () => {
  const copy = new OffscreenCanvas(canvas.width, canvas.height);
  const context = copy.getContext("2d");
  context.drawImage(canvas, 0, 0);
  const inside = copy.convertToBlob();
  context.globalCompositeOperation = "difference";
  fill("white", context);
  const sent = [inside, copy.convertToBlob()].map(async (blob) => (await upload(await blob, "mask")).id);
  adopt(await Promise.all(sent));
  if (isBlank) adopt([]); // it was cleared meanwhile
  changes.dispatchEvent(new Event("change"));
}));

function stroke(event) {
  const factor = canvas.width / canvas.clientWidth;
  const point = [event.offsetX * factor, event.offsetY * factor];
  const colour = $("mask-erase").ariaPressed === "true" ? "black" : "white";
  if (isBlank && colour === "black") fill("white");
  Object.assign(pen, { strokeStyle: colour, lineCap: "round", lineWidth: $("brush").value * SIDE / 100 });
  pen.beginPath();
  pen.moveTo(...(last ?? [point[0] + 0.1, point[1]]));
  pen.lineTo(...point);
  pen.stroke();
  [last, isBlank] = [point, false];
  send();
}

canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  stroke(event);
};
canvas.onpointermove = (event) => last && stroke(event);
canvas.onlostpointercapture = () => (last = null);

for (const id of ["mask-draw", "mask-erase"]) {
  $(id).onclick = () => use($(id).ariaPressed === "true" ? null : id);
}
$("mask-clear").onclick = () => {
  clear();
  changes.dispatchEvent(new Event("change"));
};

export const load = ([file]) => explained("mask-error", async () => {
  const bitmap = await createImageBitmap(file);
  fill("black");
  pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  isBlank = false;
  send();
}, `${file.name}: `);
