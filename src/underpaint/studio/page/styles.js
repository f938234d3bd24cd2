// The strip of styles, each shown on the user's photo, and their shares in a mix.

import { $, ask, start, upload } from "./server.js";
import { draw } from "./stage.js";

const THUMBNAIL = 320;

export const changes = new EventTarget();
const all = [];
let picked = [];

export const chosen = () => picked;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function add(id, name, about, picture) {
  const canvas = element("canvas");
  const tile = element("button", { className: "tile", title: about }, canvas, element("span", {}, name));
  if (picture) tile.append(element("img", { src: picture, alt: "" }));
  const share = element("input", { type: "range", min: 1, max: 100, value: 50 });
  const slider = element("label", { className: "slider" }, `Share of ${name}`, share);
  const style = { id, name, tile, canvas, share, slider, isOwn: Boolean(picture) };
  tile.onclick = () => {
    const others = picked.filter((one) => one !== style);
    const isRemoved = others.length && others.length < picked.length;
    pick(!$("mixing").checked ? [style] : isRemoved ? others : [...others, style]);
  };
  all.push(style);
  return style;
}

function pick(styles) {
  picked = styles;
  for (const style of all) style.tile.ariaPressed = picked.includes(style);
  $("shares").replaceChildren(...(picked.length > 1 ? picked.map((style) => style.slider) : []));
  $("save-style").hidden = !(picked.length === 1 && picked[0].isOwn);
  changes.dispatchEvent(new Event("change"));
}

export async function addFiles(files) {
  const added = [];
  const failures = [];
  for (const file of files) {
    const isSaved = /\.style$/i.test(file.name);
    try {
      const { id } = await upload(file, isSaved ? "saved-style" : "style");
      added.push(add(id, stem(file.name), file.name, !isSaved && `api/files/${id}/still`));
    } catch (error) {
      failures.push(`${file.name}: ${error.message}`);
    }
  }
  $("style-error").textContent = failures.join(" ");
  if (!added.length) return;
  $("add-style").after(...added.map((style) => style.tile));
  const kept = $("mixing").checked ? picked : [];
  $("mixing").checked ||= added.length > 1;
  pick([...kept, ...added]);
}

export const stem = (name) => name.replace(/(.)\.[^.]*$/, "$1");

/** Paint the thumbnails that are out of date, until `isStale` says that other work is waiting. */
export async function paintTiles(source, mode, isStale) {
  for (const style of all) {
    if (isStale()) return;
    if (style.shows === source + mode) continue;
    style.shows = source + mode;
    const look = { styles: [style.id], mode, size: THUMBNAIL };
    await ask("preview", { source, look }).then((blob) => draw(style.canvas, blob), () => {});
  }
}

$("tiles").append(...start.styles.map(({ name, about }) => add(name, name, about).tile));
pick([all.find((style) => style.id === "starry-night") ?? all[0]]);
$("mixing").onchange = () => $("mixing").checked || pick(picked.slice(0, 1));
