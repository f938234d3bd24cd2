// From the state to what the server is asked. Previews and downloads share these, and so agree.

import { start as server } from "./server.js";

const CODECS = { h264: "H.264", hevc: "HEVC", av1: "AV1", vp9: "VP9", prores: "ProRes" };
const PICTURES = { png: "PNG", jpg: "JPEG", webp: "WebP", tif: "TIFF" };
const ANIMATIONS = { gif: "GIF", webp: "WebP", apng: "APNG", avif: "AVIF" };
export const VIDEOS = { mp4: "MP4", webm: "WebM", mov: "MOV", mkv: "MKV" };

export const stem = (name) => name.replace(/(.)\.[^.]*$/, "$1");

export function formatsOf(source) {
  if (!source?.clip) return PICTURES;
  return source.clip.animation ? { ...ANIMATIONS, ...VIDEOS } : { ...VIDEOS, gif: "GIF" };
}

/** The labels of the codecs that the chosen format takes. It has none if it is no video. */
export const codecsOf = ({ format }) => Object.fromEntries((server.codecs[format] ?? []).map((x) => [x, CODECS[x]]));

export function chosenStyles({ work, styles }) {
  return work.chosen.map(({ id }) => styles.find((style) => style.id === id));
}

export const hasLut = (state) => chosenStyles(state).some((style) => style.kind === "lut");

/** The method that paints, or null in photo mode. A style without its picture has no brushwork. */
export function methodOf(state) {
  if (state.work.mode !== "art") return null;
  return chosenStyles(state).every((style) => style.kind === "picture") ? state.work.method : "fast";
}

/** The step that the mask starts from: loading or clearing ends those before it. */
export const baseOf = (mask) => mask.findLast((step) => step.kind === "load" || step.kind === "clear");

/** The mask for the server, or null. */
export function drawingOf({ source, mask, regions, chosen }) {
  const base = baseOf(mask);
  const [file, steps] = [base?.id ?? null, mask.slice(mask.indexOf(base) + 1)];
  if (!file && !steps.length) return null;
  return { size: source.size, file, steps, regions: regions && chosen.length === 2 && !base?.moves };
}

/** Shares of the strength by second, or null. Fades that would overlap are shortened. */
function rampOf({ start, end, fadeIn, fadeOut }) {
  const fades = [fadeIn, fadeOut].map((text) => Math.max(Number(text) || 0, 0));
  const [rise, fall] = fades.map((seconds) => seconds * Math.min((end - start) / (fades[0] + fades[1]), 1));
  const points = [...(rise ? [[start, 0], [start + rise, 1]] : []), ...(fall ? [[end - fall, 1], [end, 0]] : [])];
  const ramp = Object.fromEntries(points.map(([time, share]) => [Math.max(time, 0).toFixed(3), share]));
  return Object.keys(ramp).length > 1 ? ramp : null;
}

/** The part of a clip that is painted, and its fades. */
export function spanOf(work) {
  const { source: { clip }, start, end } = work;
  return clip ? { start: start || null, end: clip.is_cut || end < clip.seconds ? end : null, ramp: rampOf(work) } : {};
}

function encodingOf(work) {
  return work.format in VIDEOS ? { codec: work.codec || null, quality: work.quality } : {};
}

const isSize = (text) => /^[1-9]\d{0,4}$/.test(text);

export function lookOf(state, mask = drawingOf(state.work)) {
  const { work } = state;
  const method = methodOf(state);
  return {
    styles: work.chosen.map((style) => style.id),
    weights: mask?.regions ? null : work.chosen.map((style) => style.share),
    mask,
    mode: work.mode,
    method,
    strength: work.strength / 100,
    keep_colors: work.keepColors,
    stroke: !method || work.stroke === 1 ? "auto" : work.stroke < 1 ? "native" : work.stroke,
    detail: method === "brushwork" ? work.detail / 100 : null,
    palette: method || work.autoPalette || hasLut(state) ? "auto" : work.palette / 100,
    size: isSize(work.size) ? Number(work.size) : null,
    enlarge: Boolean(method) && isSize(work.size),
    panorama: work.panorama || Boolean(work.source?.is_panorama),
  };
}

/** A look for what takes neither a mask nor the picture's size: the camera, and a LUT. */
export const bareLookOf = (state) => ({ ...lookOf(state, null), size: null, enlarge: false, panorama: false });

export function resultSize({ source, size, mode }) {
  const factor = isSize(size) ? Math.min(size / Math.max(...source.size), mode === "art" ? Infinity : 1) : 1;
  return source.size.map((side) => Math.max(Math.round(side * factor), 1));
}

function paintingOrder(state) {
  const { source, reversible, lock, format } = state.work;
  const passphrase = reversible && lock ? state.work.passphrase : null;
  // Restyling passes the hidden photo on untouched, and so under its old passphrase.
  const { carrier } = source;
  const isRestyle = reversible && carrier && (carrier.locked ? carrier.passphrase === passphrase : !lock);
  return {
    source: isRestyle ? carrier.id : source.id,
    task: isRestyle ? "restyle" : "stylize",
    look: lookOf(state),
    format,
    clip: { ...spanOf(state.work), ...encodingOf(state.work) },
    keep_metadata: state.work.keepMetadata,
    reversible,
    passphrase,
  };
}

/** The order for a "painting", a "lut", or the "photo" that is hidden in the open picture. */
export function orderOf(state, product) {
  const { source, unlock } = state.work;
  if (product === "painting") return paintingOrder(state);
  if (product === "lut") return { source: source.id, task: "lut", look: bareLookOf(state), clip: spanOf(state.work) };
  return { source: source.id, task: "restore", passphrase: (source.hidden?.locked && unlock) || null };
}

export const keyOf = (state, product) => state.work.source && JSON.stringify(orderOf(state, product));

export function fileName(state, product) {
  const { source, format } = state.work;
  if (product === "photo") return `${stem(source.name)}-restored.png`;
  const styles = chosenStyles(state).map((style) => style.name).join("+");
  return `${stem(source.name)}-${styles}.${product === "lut" ? "cube" : format}`;
}

export function clock(seconds) {
  const tenths = Math.round(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** What the file will be, in a line. */
export function summaryOf({ work }, product) {
  if (product !== "painting") return product === "lut" ? "LUT" : "The restored photo";
  const { source, format, start, end, reversible, lock } = work;
  return [
    formatsOf(source)[format],
    codecsOf(work)[work.codec],
    resultSize(work).join(" × "),
    source.clip && `${clock(start)} to ${clock(end)}`,
    drawingOf(work) && "masked",
    work.keepMetadata && "with metadata",
    reversible && (lock ? "reversible, locked" : "reversible by anyone"),
  ].filter(Boolean).join(" · ");
}

/** Which of the work's files the server has lost, as when it was restarted. */
export function lossOf(state) {
  const { work, lost } = state;
  const gone = [work.source, ...chosenStyles(state), baseOf(work.mask)].filter((file) => lost.includes(file?.id));
  if (!gone.length) return null;
  const names = new Intl.ListFormat("en").format(gone.map((file) => file.name));
  return `The studio no longer has ${names}. Add ${gone.length > 1 ? "them" : "it"} again.`;
}

/** Why the painting cannot be downloaded as it is set, if so. */
export function obstacleOf({ work }) {
  const { source, size, reversible, lock, passphrase, repeat } = work;
  if (size && !isSize(size)) return "The longer side must be a whole number of pixels.";
  if (!reversible) return null;
  if (source.hidden) return "This painting holds a photo. Press Restyle first, so that the result holds it too.";
  if (lock && !passphrase) return "Type the passphrase, or untick the lock.";
  return lock && passphrase !== repeat ? "The two passphrases differ." : null;
}
