// Full-size work: ordering it, following it, and handing it over.
//
// A result can be saved only while it answers the work as it is, or is itself on the stage.

import { $, list, save, set, show, write } from "./dom.js";
import { drawingOf, fileName, keyOf, lossOf, obstacleOf, orderOf, summaryOf } from "./orders.js";
import { ask, follow, forget } from "./server.js";
import { messageAt, newToken, say, state, update, watch } from "./state.js";

export const addressOf = (result) => `api/files/${result.id}`;
export const shownResult = () => state.results.find((result) => result.token === state.showing && isReady(result));

const find = (token) => state.results.find((result) => result.token === token);
const isCurrent = (result) => !state.camera && result.key !== null && result.key === keyOf(state, result.product);
const isReady = (result) => result.state === "done" && !state.lost.includes(result.id);
const isRunning = (result) => result.state === "running";
const remove = (token) => update({ results: state.results.filter((result) => result.token !== token) });
const resultFor = (product) => state.results.find(
  (result) => result.product === product && isCurrent(result) && (isRunning(result) || isReady(result)));

function change(token, changes) {
  update({ results: state.results.map((result) => (result.token === token ? { ...result, ...changes } : result)) });
}

function deliver(result) {
  if (result.isClip || result.product === "photo") update({ showing: result.token });
  if (result.isClip) return;
  save(addressOf(result), result.name);
  change(result.token, { isSaved: true });
}

function finish(token, { state: outcome, error, notes = [] }) {
  change(token, { state: outcome, error, notes, needs: [], progress: null });
  const result = find(token);
  if (!result) return;
  // Once the work has moved on, a result waits in the list, and so does a clip's failure.
  if (error && (isCurrent(result) || !result.isClip)) remove(token);
  if (!isCurrent(result)) return;
  if (error) say(result.product === "photo" ? "stage" : "save", error);
  else deliver(result);
}

async function track(token) {
  finish(token, await follow(find(token).id, (progress) => {
    change(token, { progress });
    return find(token);
  }));
}

/** Order a product of the work, as `orderOf` names them, unless that has been done. */
export async function make(product) {
  const existing = resultFor(product);
  if (existing) return isReady(existing) && deliver(existing);
  const obstacle = product === "painting" && obstacleOf(state);
  if (obstacle) return update({ message: { place: "save", text: obstacle }, tab: "output" });
  const [order, token] = [orderOf(state, product), newToken()];
  const result = {
    token,
    product,
    key: keyOf(state, product),
    name: fileName(state, product),
    summary: summaryOf(state, product),
    isClip: product === "painting" && Boolean(state.work.source.clip),
    isLocked: Boolean(order.passphrase),
    state: "running",
    // The server keeps every `id` that is in the state, so these outlast a change of picture.
    needs: [order.source, order.look?.mask?.file, ...(order.look?.styles ?? [])].map((id) => ({ id })),
  };
  update({ results: [...state.results, result], message: null });
  const { id, error } = await ask("jobs", order).catch(({ message }) => ({ error: message }));
  if (error) return finish(token, { state: "failed", error });
  if (!find(token)) return forget(id);
  change(token, { id });
  track(token);
}

/** After a reload. */
export const resumeJobs = () => state.results.filter(isRunning).forEach(({ token }) => track(token));

function statusOf(result) {
  if (state.lost.includes(result.id)) return "The studio no longer has it.";
  if (result.error) return result.error;
  if (isReady(result)) {
    const isDescribed = result.token === state.showing || (!state.showing && isCurrent(result));
    return [result.isSaved ? "Saved" : "Not saved", ...(isDescribed ? [] : [result.summary])].join(" · ");
  }
  const { state: stage, seconds_left: left } = result.progress ?? {};
  if (!left) return stage === "waiting" ? "Waiting…" : "Working…";
  return `About ${left >= 90 ? `${Math.round(left / 60)} min` : `${Math.ceil(left)} s`} left`;
}

function drawResult(part, result) {
  const { token, name, progress } = result;
  write(part(".name"), name);
  write(part(".status"), statusOf(result));
  write(part(".notes"), result.notes?.join(" "));
  show(part("progress"), isRunning(result));
  if (progress?.total) set(part("progress"), { max: progress.total, value: progress.done });
  set(part(".show"), { hidden: !isReady(result), ariaPressed: token === state.showing, ariaLabel: `Show ${name}` });
  part(".show").onclick = () => update({ showing: token === state.showing ? null : token, camera: null });
  const action = isRunning(result) ? "Cancel" : "Remove";
  set(part(".remove"), { textContent: action, ariaLabel: `${action} ${name}` }).onclick = () => {
    if (!isReady(result) || result.isSaved || confirm(`${name} has not been saved. Remove it?`)) remove(token);
  };
}

function drawButtons({ work, camera, opening }) {
  const own = resultFor("painting");
  const offered = shownResult() ?? (own?.isClip && isReady(own) ? own : null);
  const isBlocked = Boolean(!work.source || camera || opening || lossOf(state));
  const noun = work.source?.clip?.animation ? "animation" : "video";
  show("saving", offered || (work.source && !camera));
  write("summary", offered?.summary ?? (work.source && summaryOf(state, "painting")));
  set("download", {
    hidden: Boolean(offered),
    disabled: isBlocked || Boolean(own && isRunning(own)),
    textContent: work.source?.clip ? `Paint the ${noun}` : "Download",
  });
  set("lut", { hidden: work.mode !== "photo" || Boolean(shownResult()), disabled: isBlocked });
  show("lut-note", work.mode === "photo" && work.source && drawingOf(work));
  show("result", offered);
  if (!offered) return $("result").removeAttribute("href");
  $("result").setAttribute("href", addressOf(offered));
  set("result", { download: offered.name, textContent: `Save ${offered.name}` });
  $("result").onclick = () => change(offered.token, { isSaved: true });
}

$("download").onclick = () => make("painting");
$("lut").onclick = () => make("lut");

watch(({ results, showing }) => {
  // A picture that has been saved is quick to make again. Clips stay until they are removed.
  const isSpent = (result) => result.isSaved && !result.isClip && result.token !== showing && !isCurrent(result);
  if (results.some(isSpent)) return update({ results: results.filter((result) => !isSpent(result)) });
  list($("results"), "result-row", results.toReversed(), "token", drawResult);
  drawButtons(state);
  write("save-error", messageAt("save"));
});
