// Talking to the studio's server.

/** Hears "trouble" when the server is gone, or lacks a file. */
export const connection = new EventTarget();

/** GET, or with a body POST. Gives JSON, or a Blob for a picture; throws a sentence. */
export async function ask(path, body, signal) {
  const post = body && { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const response = await fetch(`api/${path}`, { ...post, signal }).catch(() => signal?.throwIfAborted());
  if (!response || response.status === 404) connection.dispatchEvent(new CustomEvent("trouble", { detail: path }));
  if (!response) throw new Error("The studio does not answer. Is it still running?");
  if (response.ok) {
    return response.headers.get("content-type").startsWith("image/") ? response.blob() : response.json();
  }
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? "This went wrong inside Underpaint; its terminal has the details.");
}

export const start = await ask("start");

export async function upload(file, query, signal) {
  if (file.size > start.max_upload) throw new Error(`This is over the limit of ${start.max_upload / 1e6} MB.`);
  return ask(`files?${new URLSearchParams(query)}`, file, signal);
}

/** For a file that never entered the state. The others go when the state lets go of them. */
export const forget = (id) => navigator.sendBeacon("api/forget", JSON.stringify([id]));

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Wait for a job, for as long as `hear` takes its status and answers true. Gives the last one. */
export async function follow(id, hear) {
  for (let pause = 40; ; pause = Math.min(2 * pause, 250)) {
    const status = await ask(`jobs/${id}`).catch((error) => ({ state: "failed", error: error.message }));
    if (["done", "failed"].includes(status.state) || !hear(status)) return status;
    await sleep(pause);
  }
}
