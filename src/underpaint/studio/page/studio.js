// The page's state, and what each control does to it.

import { Camera } from "./camera.js";
import * as jobs from "./jobs.js";
import * as mask from "./mask.js";
import { $, ask, coalesced, explained, release, upload } from "./server.js";
import * as stage from "./stage.js";
import * as styles from "./styles.js";

const PICTURES = { png: "PNG", jpg: "JPEG", webp: "WebP", tif: "TIFF" };
const CLIPS = { mp4: "MP4", webm: "WebM", mov: "MOV", mkv: "MKV", gif: "GIF" };
const PLAYABLE = ["mp4", "webm"];

let source = null; // its `carrier` is the reversible picture that it was restored from
let camera = null;
let openings = 0;

function look() {
  const chosen = styles.chosen();
  const masks = camera ? [] : mask.masks();
  const hasRegions = masks.length && chosen.length === 2 && $("regions").checked;
  return {
    styles: chosen.map((style) => style.id),
    weights: hasRegions ? null : chosen.map((style) => Number(style.share.value)),
    masks: masks.slice(0, hasRegions ? 2 : 1),
    mode: $("look").elements.mode.value,
    strength: $("strength").value / 100,
    keep_colors: $("keep-colors").checked,
    stroke: $("stroke").value < 1 ? "native" : Number($("stroke").value),
  };
}

const repaint = coalesced((isStale) => explained("look-error", async () => {
  if (camera) return camera.choose(look());
  if (!source) return;
  const painted = source;
  const blob = await ask("preview", { source: painted.id, look: look() });
  if (painted !== source || camera) return;
  await stage.showPainting(blob);
  await styles.paintTiles(painted.id, look().mode, isStale);
}));

function refresh() {
  const { mode, stroke, masks } = look();
  $("strength-value").value = `${$("strength").value}%`;
  $("stroke-value").value = stroke === "native" ? "Finest" : `${stroke}×`;
  $("regions-row").hidden = !(masks.length && styles.chosen().length === 2);
  $("masking").disabled = $("saving").disabled = !source || Boolean(camera);
  $("lut").hidden = mode !== "photo";
  $("camera").ariaPressed = Boolean(camera);
  $("snap").hidden = !camera;
  $("hidden").hidden = !source?.hidden || Boolean(camera);
  repaint();
}

async function adopt(facts, name, carrier = null) {
  const opening = ++openings;
  const still = await ask(`files/${facts.id}/still`);
  if (opening !== openings) return release(facts.id);
  await closeCamera();
  await stage.draw($("before"), still);
  release(...[source?.id, source?.carrier?.id].filter((id) => id !== facts.id && id !== carrier?.id));
  source = { ...facts, name, carrier };
  stage.showOriginal();
  mask.reset();
  $("source-name").textContent = `${name} · ${facts.size.join(" × ")}`;
  $("source-note").textContent = facts.notes.join(" ");
  $("unlock").hidden = !facts.hidden?.locked;
  $("unlock-phrase").required = Boolean(facts.hidden?.locked);
  $("hiding").hidden = facts.moves;
  $("download").textContent = facts.moves ? "Paint the video" : "Download";
  const formats = Object.entries(facts.moves ? CLIPS : PICTURES);
  $("format").replaceChildren(...formats.map(([suffix, label]) => new Option(label, suffix)));
  setReversible(Boolean(carrier), carrier?.passphrase ?? "");
  refresh();
}

function setReversible(isOn, passphrase = $("passphrase").value) {
  $("reversible").checked = isOn;
  $("lock").hidden = !isOn;
  $("passphrase").value = passphrase;
}

const open = ([file]) => explained("source-error", async () => {
  $("source-note").textContent = `Reading ${file.name}…`;
  try {
    await adopt(await upload(file, "source"), file.name);
  } finally {
    $("source-note").textContent = source?.notes.join(" ") ?? "";
  }
}, `${file.name}: `);

async function deliver(order, name) {
  const id = await jobs.run(order);
  if (!id) return;
  const link = jobs.offer(id, name);
  if (PLAYABLE.includes(order.format)) stage.showVideo(link.href);
  else link.click();
}

function resultName(suffix) {
  return `${styles.stem(source.name)}-${styles.chosen().map((style) => style.name).join("+")}.${suffix}`;
}

$("download").onclick = () => explained("save-error", () => {
  if (!$("size").checkValidity()) throw new Error("The longer side must be a whole number of pixels.");
  const reversible = $("reversible").checked && !source.moves;
  const passphrase = (reversible && $("passphrase").value) || null;
  // Restyling passes the hidden photo on untouched, and so under its old passphrase.
  const isRestyle = reversible && source.carrier?.passphrase === passphrase;
  const order = {
    source: isRestyle ? source.carrier.id : source.id,
    task: isRestyle ? "restyle" : "stylize",
    look: { ...look(), size: $("size").valueAsNumber || null },
    format: $("format").value,
    reversible,
    passphrase,
  };
  return deliver(order, resultName(order.format));
});

$("lut").onclick = () => explained("save-error", () =>
  deliver({ source: source.id, task: "lut", look: look() }, resultName("cube")));

$("save-style").onclick = () => explained("style-error", () => {
  const [{ id, name }] = styles.chosen();
  return deliver({ source: id, task: "save-style" }, `${name}.style`);
});

$("hidden").onsubmit = (event) => explained("hidden-error", async () => {
  event.preventDefault();
  const { id, name, hidden } = source;
  const passphrase = (hidden.locked && $("unlock-phrase").value) || null;
  const order = { source: id, task: "restore", passphrase };
  if (event.submitter === $("restore")) return deliver(order, `${styles.stem(name)}-restored.png`);
  const photo = await jobs.run(order);
  if (photo) await adopt(await ask(`files/${photo}/facts`), name, { id, passphrase });
});

async function closeCamera() {
  const closing = camera?.close();
  camera = null;
  await closing;
}

async function leaveCamera() {
  await closeCamera();
  if (source) return adopt(source, source.name, source.carrier);
  stage.showWelcome();
  refresh();
}

$("camera").onclick = () => explained("source-error", async () => {
  if (camera) return leaveCamera();
  $("camera").disabled = true;
  camera = await Camera.open((reason) => {
    $("source-error").textContent = reason;
    leaveCamera();
  }).finally(() => ($("camera").disabled = false));
  camera.choose(look());
  mask.reset();
  refresh();
});
$("snap").onclick = async () => open([new File([await camera.snapshot()], "camera.png")]);

$("look").oninput = $("regions").oninput = refresh;
$("reversible").onchange = () => setReversible($("reversible").checked);
$("browse").onclick = () => $("source-file").click();
for (const { changes } of [styles, mask]) changes.addEventListener("change", refresh);

const TAKERS = { "source-file": open, "style-file": styles.addFiles, "mask-file": mask.load };
for (const [id, take] of Object.entries(TAKERS)) {
  $(id).onchange = () => {
    if ($(id).files.length) take([...$(id).files]);
    $(id).value = ""; // so that the same file can be chosen again
  };
}

// Files dropped on the strip of styles, or pasted on its first tile, are styles.
const zoneOf = (node) => ($("styles").contains(node) ? $("styles") : $("stage"));

function receive(place, files) {
  if (files.length) (zoneOf(place) === $("styles") ? styles.addFiles : open)([...files]);
}

function highlight(zone) {
  for (const id of ["styles", "stage"]) $(id).classList.toggle("dropping", $(id) === zone);
}

addEventListener("dragover", (event) => {
  event.preventDefault();
  highlight(zoneOf(event.target));
});
addEventListener("dragleave", () => highlight(null));
addEventListener("drop", (event) => {
  event.preventDefault();
  highlight(null);
  receive(event.target, event.dataTransfer.files);
});
addEventListener("paste", (event) => {
  const isForStyles = document.activeElement === $("style-file");
  receive(isForStyles ? $("styles") : $("stage"), event.clipboardData.files);
});

refresh();
document.body.dataset.ready = "";
