// The live camera. It runs while the state has one, and leaves the work as it is.
// A frame is sent only when there is room for it, so the painting never lags.

import { $, set, show } from "./dom.js";
import { open } from "./opening.js";
import { bareLookOf, lossOf } from "./orders.js";
import { connection } from "./server.js";
import { say, state, update, watch } from "./state.js";

const IN_FLIGHT = 3; // one being encoded, one being painted and one on its way back
const WANTED = { video: { width: { ideal: 640 }, height: { ideal: 480 } } };
const REFUSALS = {
  NotAllowedError: "The browser refused the camera. Allow it with the icon left of the address, " +
    "and in the system's privacy settings, and press Camera again.",
  NotFoundError: "No camera was found.",
  NotReadableError: "The camera is in use by another program.",
};

class Camera {
  #video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  #socket = null;
  #isClosed = false;
  #sent = []; // the frames that await their paintings

  async open() {
    if (!navigator.mediaDevices) return this.#fail("Browsers offer the camera only at localhost.");
    try {
      this.#video.srcObject = await navigator.mediaDevices.getUserMedia(WANTED);
      await this.#video.play();
    } catch (error) {
      return this.#fail(REFUSALS[error.name] ?? "The camera cannot be opened.");
    }
    if (this.#isClosed) return this.close(); // while the browser was asking
    this.#video.srcObject.getTracks()[0].onended = () => this.#fail("The camera was disconnected.");
    let showing = Promise.resolve();
    this.#socket = Object.assign(new WebSocket(`ws://${location.host}/api/camera`), {
      onopen: () => this.#send(),
      onclose: () => this.#fail("The studio stopped answering."),
      onmessage: ({ data }) => {
        if (typeof data === "string") this.#fail(data);
        else showing = showing.then(() => this.#show(data));
      },
    });
  }

  close() {
    this.#isClosed = true;
    this.#socket?.close();
    this.#video.srcObject?.getTracks().forEach((track) => track.stop());
  }

  frame() {
    const frame = new OffscreenCanvas(this.#video.videoWidth, this.#video.videoHeight);
    frame.getContext("2d", { alpha: false, willReadFrequently: true }).drawImage(this.#video, 0, 0);
    return frame;
  }

  #fail(reason) {
    if (this.#isClosed) return;
    update({ camera: null });
    say("stage", reason);
    connection.dispatchEvent(new CustomEvent("trouble", { detail: "camera" }));
  }

  async #send() {
    let told = null;
    let sending = Promise.resolve();
    while (this.#socket.readyState === WebSocket.OPEN) {
      await new Promise((resolve) => this.#video.requestVideoFrameCallback(resolve));
      const look = JSON.stringify(bareLookOf(state));
      // A new look starts with a slow frame, so a moving slider sends one at a time.
      if (this.#sent.length >= (look === told ? IN_FLIGHT : 1)) continue;
      if (look !== told) this.#socket.send((told = look));
      this.#sent.push(this.frame());
      const encoded = this.#sent.at(-1).convertToBlob({ type: "image/jpeg", quality: 0.85 });
      sending = sending.then(async () => this.#socket.send(await encoded));
    }
  }

  async #show(painting) {
    const before = this.#sent.shift();
    const after = await createImageBitmap(painting);
    if (this.#isClosed || !state.camera) return;
    state.camera.after?.close();
    update({ camera: { before, after, size: [before.width, before.height] } });
  }
}

let device = null;

$("camera").onclick = () => {
  const loss = lossOf({ ...state, work: { ...state.work, source: null } });
  if (state.camera || !loss) update({ camera: state.camera ? null : {}, message: null, showing: null });
};
$("snap").onclick = async () => open([new File([await device.frame().convertToBlob()], "camera.png")]);

watch(({ camera }) => {
  set("camera", { ariaPressed: Boolean(camera) });
  set(show("snap", camera), { disabled: !camera?.after });
  if (camera && !device) (device = new Camera()).open();
  if (camera || !device) return;
  device.close();
  device = null;
});
