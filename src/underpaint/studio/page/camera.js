// The live camera. A frame is sent only when there is room for it, so the painting never lags.

import { $ } from "./server.js";
import { showOriginal, showPainting } from "./stage.js";

const IN_FLIGHT = 3; // one being encoded, one being painted and one on its way back
const WANTED = { video: { width: { ideal: 640 }, height: { ideal: 480 } } };

export class Camera {
  /** `ended` hears why it stopped by itself. */
  static async open(ended) {
    if (!navigator.mediaDevices) throw new Error("Browsers offer the camera only at localhost.");
    const stream = await navigator.mediaDevices.getUserMedia(WANTED).catch((error) => {
      throw new Error(`The camera cannot be opened: ${error.message}.`);
    });
    const video = Object.assign(document.createElement("video"), { srcObject: stream, muted: true, playsInline: true });
    await video.play();
    return new Camera(video, ended);
  }

  constructor(video, ended) {
    this.video = video;
    this.sent = []; // the frames that await their paintings
    this.shown = Promise.resolve();
    this.socket = new WebSocket(`ws://${location.host}/api/camera`);
    this.socket.onopen = () => this.#watch();
    this.socket.onclose = () => ended("The studio stopped answering.");
    this.socket.onmessage = ({ data }) => {
      if (typeof data === "string") ended(data);
      else this.shown = this.shown.then(() => this.#show(data));
    };
    video.srcObject.getTracks()[0].onended = () => ended("The camera was disconnected.");
    [$("before").width, $("before").height] = [video.videoWidth, video.videoHeight];
    showOriginal();
  }

  choose(look) {
    this.look = JSON.stringify(look);
  }

  snapshot() {
    return this.#frame().convertToBlob();
  }

  close() {
    this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
    this.video.srcObject.getTracks().forEach((track) => track.stop());
    return this.shown;
  }

  #frame() {
    const frame = new OffscreenCanvas(this.video.videoWidth, this.video.videoHeight);
    frame.getContext("2d", { alpha: false, willReadFrequently: true }).drawImage(this.video, 0, 0);
    return frame;
  }

  async #watch() {
    let told = null;
    let sending = Promise.resolve();
    while (this.socket.readyState === WebSocket.OPEN) {
      await new Promise((resolve) => this.video.requestVideoFrameCallback(resolve));
      if (this.sent.length >= IN_FLIGHT) continue;
      if (told !== this.look) this.socket.send((told = this.look));
      this.sent.push(this.#frame());
      const encoded = this.sent.at(-1).convertToBlob({ type: "image/jpeg", quality: 0.85 });
      sending = sending.then(async () => this.socket.send(await encoded));
    }
  }

  async #show(painting) {
    const frame = this.sent.shift();
    await showPainting(painting);
    $("before").getContext("2d").drawImage(frame, 0, 0);
  }
}
