// Keeping the work across a reload. It is held in the server's memory, with no passphrase, since
// browsers write their own storage to disk. The tab stores only a random token.

import { ask, connection, sleep, start } from "./server.js";
import { newToken, state, update, watch } from "./state.js";

const KEPT = ["work", "styles", "results", "showing", "tab"];
const SECRETS = ["passphrase", "repeat", "unlock"];
const FILE = /^[0-9a-f]{32}$/;
const HEARTBEAT = 60_000;
const RETRY = 3000;

const token = newToken(); // new for each load, so that a duplicated tab has its own
const earlier = sessionStorage.getItem("session");
let number = 0;
let told = {};
let sending = null;

function report() {
  const files = new Set();
  const results = state.results.map((result) => (result.isLocked ? { ...result, key: null } : result));
  const kept = { ...Object.fromEntries(KEPT.map((name) => [name, state[name]])), results };
  const text = JSON.stringify(kept, (name, value) => {
    if (name === "id" && FILE.test(value)) files.add(value);
    return SECRETS.includes(name) ? "" : value;
  });
  return { number: ++number, state: text, files: [...files], replaces: earlier };
}

async function send() {
  told = state;
  try {
    const { lost } = await ask(`sessions/${token}`, report());
    sessionStorage.setItem("session", token);
    if (state.isOffline) update({ isOffline: false, message: null, pictures: {} });
    if (String(lost) !== String(state.lost)) update({ lost });
  } catch {
    update({ isOffline: true });
    setTimeout(tell, RETRY);
  }
}

const isUntold = () => KEPT.some((name) => state[name] !== told[name]);

/** Report to the server: one at a time, and until it has the latest. */
function tell() {
  sending ??= send().then(() => sleep(100)).then(() => {
    sending = null;
    if (isUntold()) tell();
  });
}

function leave() {
  const last = { ...report(), is_leaving: true };
  // A beacon holds 64 KB. Of a larger state, the report before must do.
  const beacon = (body) => navigator.sendBeacon(`api/sessions/${token}`, JSON.stringify(body));
  sessionStorage.setItem("session", token);
  if (!beacon(last)) beacon({ ...last, state: null });
}

/** Whether leaving for good would lose something that took time to make. */
function isAtRisk({ results, styles, work }) {
  const isUnsaved = results.some((result) => !result.isSaved && result.state !== "failed");
  return isUnsaved || work.mask.length > 0 || styles.some((style) => style.origin === "added");
}

/** Take up the tab's earlier work, if any, and keep the server told from now on. */
export async function resume() {
  const kept = JSON.parse(earlier && (await ask(`sessions/${earlier}`)).state) ?? {};
  const styles = [...(kept.styles ?? []).filter((style) => style.origin === "added"), ...start.styles];
  const work = { ...state.work, ...kept.work };
  const first = styles.find((style) => style.origin === "shipped");
  if (!work.chosen.length || !work.chosen.every(({ id }) => styles.some((style) => style.id === id))) {
    work.chosen = [{ id: first.id, share: 100 }];
  }
  update({ ...kept, styles, work, results: (kept.results ?? []).filter((result) => result.id) });

  watch(() => isUntold() && tell());
  setInterval(tell, HEARTBEAT);
  connection.addEventListener("trouble", ({ detail }) => {
    if (detail.startsWith("sessions")) return;
    told = {};
    tell();
  });
  addEventListener("pagehide", leave);
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  addEventListener("beforeunload", (event) => isAtRisk(state) && event.preventDefault());
}
