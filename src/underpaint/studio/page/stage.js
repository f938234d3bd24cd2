// The picture in the middle: before and after, or a finished video.

import { $ } from "./server.js";

export async function draw(canvas, blob) {
  const bitmap = await createImageBitmap(blob);
  if (canvas.width !== bitmap.width) canvas.width = bitmap.width; // setting it is slow
  if (canvas.height !== bitmap.height) canvas.height = bitmap.height;
  const context = canvas.getContext("2d");
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
}

function reveal(id) {
  for (const view of ["welcome", "frame", "player"]) $(view).hidden = view !== id;
  if (id !== "player") $("player").pause();
}

export const showWelcome = () => reveal("welcome");

/** Show the canvas "before" alone. */
export function showOriginal() {
  $("frame").style.setProperty("--ratio", $("before").width / $("before").height);
  $("frame").classList.add("plain");
  reveal("frame");
}

export async function showPainting(blob) {
  await draw($("after"), blob);
  $("frame").classList.remove("plain");
  reveal("frame");
  $("frame").dispatchEvent(new Event("painted"));
}

export function showVideo(url) {
  $("player").src = url;
  reveal("player");
}

$("split").oninput = () => $("frame").style.setProperty("--split", `${$("split").value}%`);
