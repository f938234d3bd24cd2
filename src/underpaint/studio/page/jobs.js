// Full-size work: ordering it, following it, and handing over the result.

import { $, ask, create, forget, holding, release } from "./server.js";

const POLL = 200; // milliseconds

let running = null;
let offered = null;

function show({ state, done, total, seconds_left: left }) {
  if (total) Object.assign($("progress"), { max: total, value: done });
  else $("progress").removeAttribute("value");
  const time = left >= 90 ? `${Math.round(left / 60)} min` : `${Math.ceil(left)} s`;
  $("time-left").textContent = state === "waiting" ? "Waiting…" : left ? `About ${time} left` : "Working…";
}

/** The id of the result, or null if it was cancelled. */
export async function run(order) {
  if (running) throw new Error("Wait for the job that is running, or cancel it.");
  const job = (running = {});
  $("job-notes").textContent = "";
  $("job").hidden = false;
  show({});
  try {
    return await holding(() => follow(job, order));
  } finally {
    running = null;
    $("job").hidden = true;
  }
}

async function follow(job, order) {
  const { id } = await create("jobs", order);
  while (!job.isCancelled) {
    const status = await ask(`jobs/${id}`);
    if (status.error) {
      forget(id);
      throw new Error(status.error);
    }
    if (status.state === "done") {
      $("job-notes").textContent = status.notes.join(" ");
      return id;
    }
    show(status);
    await new Promise((resolve) => setTimeout(resolve, POLL));
  }
  forget(id);
  return null;
}

/** Put a link to a result on the page, in place of the one before. */
export function offer(id, name) {
  release(offered);
  offered = id;
  const link = { href: `api/files/${id}`, download: name, textContent: `Save ${name}`, hidden: false };
  return Object.assign($("result"), link);
}

$("cancel").onclick = () => running && (running.isCancelled = true);
