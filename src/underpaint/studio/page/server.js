// Talking to the studio, and telling it which of its files this page still needs.

export const $ = (id) => document.getElementById(id);

const owned = new Set();
const released = new Set();
let holds = 0;

export async function ask(path, body) {
  const raw = body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(`api/${path}`, body ? { method: "POST", body: raw } : {}).catch(() => {
    throw new Error("The studio does not answer. Is it still running?");
  });
  if (!response.ok) {
    const { error } = await response.json().catch(() => ({}));
    throw new Error(error ?? "This went wrong inside Underpaint; its terminal has the details.");
  }
  return response.headers.get("content-type").startsWith("image/") ? response.blob() : response.json();
}

export const start = await ask("start");

export async function create(path, body) {
  const made = await ask(path, body);
  owned.add(made.id);
  return made;
}

export function upload(file, role) {
  if (file.size > start.max_upload) {
    throw new Error(`This is over the limit of ${start.max_upload / 1e6} MB.`);
  }
  return create(`files?role=${role}`, file);
}

export function forget(...ids) {
  const ours = ids.filter((id) => owned.delete(id));
  if (ours.length) navigator.sendBeacon("api/forget", JSON.stringify(ours));
}

/** Forget files as soon as no job can need them. */
export function release(...ids) {
  ids.forEach((id) => released.add(id));
  if (holds) return;
  forget(...released);
  released.clear();
}

export async function holding(work) {
  holds += 1;
  try {
    return await work();
  } finally {
    holds -= 1;
    release();
  }
}

/** Do some work, and put any failure into words in the element of that id. */
export async function explained(id, work, prefix = "") {
  $(id).textContent = "";
  try {
    return await work();
  } catch (error) {
    $(id).textContent = prefix + error.message;
  }
}

/** A function that runs `work` again after any run in progress, however often it is called. */
export function coalesced(work) {
  let running = false;
  let due = false;
  return async () => {
    due = true;
    if (running) return;
    running = true;
    while (due) {
      due = false;
      await work(() => due);
    }
    running = false;
  };
}

setInterval(() => owned.size && ask("keep", [...owned]).catch(() => {}), 120_000);
addEventListener("pagehide", () => forget(...owned));
addEventListener("pageshow", (event) => event.persisted && location.reload());
