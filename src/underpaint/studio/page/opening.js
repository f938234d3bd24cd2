// Opening a picture: from a file, or from the painting that hides it. The last one asked for wins.

import { $, onFiles, set, show, write } from "./dom.js";
import { orderOf } from "./orders.js";
import { posterTime } from "./previews.js";
import { make } from "./results.js";
import { ask, follow, forget, upload } from "./server.js";
import { FOR_ONE_PICTURE, edit, say, state, update, watch } from "./state.js";

/** `read` is given an abort signal, and gives the changes to the work, with its new source. */
async function replaceSource(label, read, prefix = "") {
  state.opening?.control.abort();
  const control = new AbortController();
  update({ opening: { label, control }, message: null });
  try {
    const changes = await read(control.signal);
    if (control.signal.aborted) return forget(changes.source.id);
    edit(changes);
    update({ opening: null, camera: null, zoom: 0, drawing: null });
  } catch (error) {
    if (control.signal.aborted) return;
    update({ opening: null });
    say("stage", prefix + error.message);
  }
}

export function open([file]) {
  return replaceSource(`Reading ${file.name}…`, async (signal) => {
    const source = { ...(await upload(file, { role: "source" }, signal)), name: file.name };
    const old = state.work.source;
    const isBack = state.lost.includes(old?.id) && old.name === source.name && String(old.size) === String(source.size);
    if (isBack && !old.carrier) return { source };
    const format = source.clip ? (source.clip.animation ?? "mp4") : "png";
    return { ...FOR_ONE_PICTURE, source, format, time: posterTime(source), end: source.clip?.seconds ?? 0 };
  }, `${file.name}: `);
}

/** Put the hidden photo in the place of its painting, to be hidden again as it was. */
export function restyle() {
  const { id: carrier, name, hidden: { locked } } = state.work.source;
  const order = orderOf(state, "photo");
  return replaceSource("Restoring the photo…", async (signal) => {
    const { id } = await ask("jobs", order);
    const { error, notes } = await follow(id, () => !signal.aborted);
    if (error || signal.aborted) {
      forget(id);
      throw new Error(error);
    }
    const passphrase = order.passphrase ?? "";
    const source = { ...(await ask(`files/${id}/facts`)), name, carrier: { id: carrier, locked, passphrase } };
    source.notes.push(...notes);
    return { source, reversible: true, unlock: "", ...(locked && { lock: true, passphrase, repeat: passphrase }) };
  });
}

onFiles("source-file", open);
$("browse").onclick = () => $("source-file").click();
$("hidden").onsubmit = (event) => {
  event.preventDefault();
  if (event.submitter === $("restore")) make("photo");
  else restyle();
};
// Hiding the painting itself would lose the photo that it holds.
$("reversible").addEventListener("change", ({ target }) => {
  const { source, unlock } = state.work;
  if (target.checked && source.hidden && (unlock || !source.hidden.locked)) restyle();
});

watch(({ work: { source }, camera, opening }) => {
  write("source-name", camera ? "Camera" : source && `${source.name} · ${source.size.join(" × ")}`);
  show("hidden", source?.hidden && !camera);
  set("unlock", { hidden: !source?.hidden?.locked, required: Boolean(source?.hidden?.locked) });
  for (const id of ["restore", "restyle"]) set(id, { disabled: Boolean(opening) });
});
