// The mask: a list of steps in the work. The server draws it, for previews and downloads alike.

import { $, onFiles, paint, set, show, write } from "./dom.js";
import { baseOf, chosenStyles, drawingOf } from "./orders.js";
import { best, current } from "./previews.js";
import { forget, upload } from "./server.js";
import { isMasking } from "./stage.js";
import { edit, messageAt, say, state, update, watch } from "./state.js";

const SIDE = 1000; // of the canvas that shows a stroke until the server's veil has it
const INKS = { draw: "#fff", erase: "#000" };
const ink = $("ink");

const add = (step) => edit({ mask: [...state.work.mask, step] });
const undo = () => edit({ mask: state.work.mask.slice(0, -1) });

export async function loadMask([file]) {
  const { source } = state.work;
  if (!source) return;
  const { id, moves, error } = await upload(file, { role: "mask", source: source.id }).catch((x) => ({ error: x.message }));
  if (source !== state.work.source) return id && forget(id);
  if (error) say("mask", `${file.name}: ${error}`);
  else add({ kind: "load", id, name: file.name, moves });
}

function placeOf({ clientX, clientY }) {
  const { left, top, width, height } = ink.getBoundingClientRect();
  const shares = [(clientX - left) / width, (clientY - top) / height];
  return shares.map((share) => Number(Math.min(Math.max(share, -1), 2).toFixed(4)));
}

ink.onpointerdown = (event) => {
  if (!event.isPrimary) return update({ drawing: null }); // a second finger makes it a pinch
  if (event.button || event.ctrlKey) return;
  if (baseOf(state.work.mask)?.moves) return say("mask", "A moving mask cannot be drawn on. Clear it first.");
  ink.setPointerCapture(event.pointerId);
  update({ drawing: { kind: state.tool, width: state.brush / 100, points: [placeOf(event)] } });
};
ink.onpointermove = (event) => {
  const { drawing } = state;
  const place = placeOf(event);
  Object.assign($("brush-outline").style, { left: `${100 * place[0]}%`, top: `${100 * place[1]}%` });
  if (drawing) update({ drawing: { ...drawing, points: [...drawing.points, place] } });
};
ink.onpointerup = () => {
  if (state.drawing) add(state.drawing);
  update({ drawing: null });
};
ink.onpointercancel = () => update({ drawing: null });

$("mask-undo").onclick = undo;
$("mask-invert").onclick = () => add({ kind: "invert" });
$("mask-clear").onclick = () => add({ kind: "clear" });
$("swap").onclick = () => edit({ chosen: state.work.chosen.toReversed() });
onFiles("mask-file", loadMask);
addEventListener("keydown", (event) => {
  const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key === "z";
  if (isUndo && isMasking()) undo();
});

function drawInk(step, [width, height]) {
  const factor = SIDE / Math.max(width, height);
  const pen = set(ink, { width: Math.ceil(width * factor), height: Math.ceil(height * factor) }).getContext("2d");
  pen.clearRect(0, 0, ink.width, ink.height);
  if (!step?.points) return;
  Object.assign(pen, { strokeStyle: INKS[step.kind], lineCap: "round", lineJoin: "round", lineWidth: step.width * SIDE });
  const points = step.points.map(([x, y]) => [x * ink.width, y * ink.height]);
  pen.beginPath();
  pen.moveTo(points[0][0] + 0.1, points[0][1]); // so that one point is a dot
  for (const point of points) pen.lineTo(...point);
  pen.stroke();
}

watch(({ work, drawing, brush, veil }) => {
  const mask = work.source && drawingOf(work);
  set("masking", { disabled: !isMasking() });
  set("mask-undo", { disabled: !work.mask.length });
  for (const id of ["mask-invert", "mask-clear"]) set(id, { disabled: !mask });
  const isStill = mask && !baseOf(work.mask)?.moves;
  show("regions-row", isStill && work.chosen.length === 2);
  show("regions-hint", isStill && work.chosen.length !== 2);
  show("matte-hint", work.source?.clip);
  show("sides", mask?.regions);
  const [inside, outside] = chosenStyles(state).map((style) => style.name);
  write("sides-text", `Inside: ${inside}. Outside: ${outside}.`);
  write("mask-error", messageAt("mask"));
  $("tab-mask").classList.toggle("marked", Boolean(mask));

  const picture = isMasking() && mask && veil && best("mask");
  paint(show("veil", picture), picture?.bitmap);
  if (show(ink, isMasking()).hidden) return;
  const { size } = work.source;
  drawInk(drawing ?? (current("mask") ? null : mask?.steps.at(-1)), size);
  $("brush-outline").style.width = `${(brush * Math.max(...size)) / size[0]}%`;
});
