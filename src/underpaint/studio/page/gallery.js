// The gallery of styles, and their shares in a mix.

import { $, list, load, onFiles, paint, save, set, show, write } from "./dom.js";
import { chosenStyles, drawingOf, hasLut, stem } from "./orders.js";
import { current } from "./previews.js";
import { ask, start, upload } from "./server.js";
import { edit, messageAt, say, state, styleOf, update, watch } from "./state.js";

const ROLES = new Map([["style", "saved-style"], ["cube", "lut"]]); // by suffix
const TOO_MANY = `At most ${start.max_styles} styles can be mixed.`;

const pathOf = (id) => `styles/${encodeURIComponent(id)}`;
const chosenIds = () => state.work.chosen.map((style) => style.id);
const failing = (error) => say("styles", error.message);

/** These styles, with their shares scaled to sum to `total`. */
function scaled(chosen, total) {
  const sum = chosen.reduce((sum, { share }) => sum + share, 0);
  return chosen.map(({ id, share }) => ({ id, share: (share * total) / sum }));
}

/** Those that stay keep their proportions, and each new one gets an equal share. */
function choose(ids) {
  const stay = state.work.chosen.filter(({ id }) => ids.includes(id));
  const shares = scaled(stay, (100 * stay.length) / ids.length);
  edit({ chosen: ids.map((id) => shares.find((x) => x.id === id) ?? { id, share: 100 / ids.length }) });
  if (hasLut(state)) edit({ mode: "photo" });
}

function press(id) {
  const ids = chosenIds();
  if (!state.work.mixing) choose([id]);
  else if (ids.includes(id)) choose(ids.length > 1 ? ids.filter((other) => other !== id) : ids);
  else if (ids.length < start.max_styles) choose([...ids, id]);
  else say("styles", TOO_MANY);
}

function setShare(id, share) {
  const others = scaled(state.work.chosen.filter((style) => style.id !== id), 100 - share);
  edit({ chosen: state.work.chosen.map((style) => others.find((x) => x.id === style.id) ?? { id, share }) });
}

/** Put a style in the place of another, in the gallery and in the work. */
function replace(id, style) {
  update({ styles: state.styles.map((old) => (old.id === id ? style : old)) });
  const chosen = state.work.chosen.map((old) => (old.id === id ? { ...old, id: style.id } : old));
  if (chosenIds().includes(id)) edit({ chosen });
}

async function addFile(file) {
  const role = ROLES.get(file.name.split(".").at(-1).toLowerCase()) ?? "style";
  const style = { ...(await upload(file, { role })), name: stem(file.name), origin: "added" };
  const lost = state.styles.find(({ id, name }) => name === style.name && state.lost.includes(id));
  if (lost) replace(lost.id, style);
  else update({ styles: [style, ...state.styles] });
  return style.id;
}

export async function addStyles(files) {
  const [added, problems, before] = [[], [], state.work.chosen];
  update({ tab: "style", message: null });
  for (const file of files) {
    await addFile(file).then((id) => added.push(id), (error) => problems.push(`${file.name}: ${error.message}`));
  }
  if (added.length && state.work.chosen === before) { // unless the user has chosen meanwhile
    const ids = state.work.mixing ? [...chosenIds(), ...added] : added.slice(-1);
    choose(ids.slice(0, start.max_styles));
    if (ids.length > start.max_styles) problems.push(TOO_MANY);
  }
  if (problems.length) say("styles", problems.join(" "));
}

async function remove({ id, name, origin }) {
  if (origin === "kept") {
    if (!confirm(`Delete the kept style ${name} from this computer?`)) return;
    await ask(`${pathOf(id)}/discard`, {});
  }
  const [styles, others] = [state.styles.filter((x) => x.id !== id), chosenIds().filter((x) => x !== id)];
  if (others.length < chosenIds().length) choose(others.length ? others : [styles[0].id]);
  update({ styles });
}

async function keep(style) {
  const { id } = await ask("styles", { id: style.id, name: style.name });
  replace(style.id, { ...style, id, origin: "kept" });
}

const inSight = new IntersectionObserver((entries) => {
  const visible = new Set(state.visible);
  for (const { target, isIntersecting } of entries) visible[isIntersecting ? "add" : "delete"](target.dataset.key);
  update({ visible: state.styles.map((style) => style.id).filter((id) => visible.has(id)) });
});

function drawTile(part, style) {
  const { id, name, about, origin } = style;
  const [place, isLost] = [chosenIds().indexOf(id), state.lost.includes(id)];
  const bitmap = current(`tile ${id}`)?.bitmap;
  inSight.observe(part());
  part().classList.toggle("lost", isLost);
  part().classList.toggle("painted", Boolean(bitmap));
  paint(part("canvas"), bitmap);
  if (!isLost) load(part("img"), `api/${pathOf(id)}/picture`);
  write(part(".name"), isLost ? `Lost: ${name}` : name);
  write(part(".place"), place >= 0 && chosenIds().length > 1 ? place + 1 : null);
  set(part(".pick"), { title: about || name, ariaPressed: place >= 0 }).onclick = () => press(id);
  set(part(".remove"), { hidden: origin === "shipped", ariaLabel: `Remove ${name}` });
  part(".remove").onclick = () => remove(style).catch(failing);
}

function drawShare(part, { id, share }) {
  const { name } = styleOf(id);
  write(part(".name"), name);
  write(part("output"), `${Math.round(share)}%`);
  set(part("input"), { value: Math.round(share), ariaLabel: `Share of ${name}` });
  part("input").oninput = ({ target }) => setShare(id, Number(target.value));
}

onFiles("style-file", addStyles);
$("mixing").onchange = ({ target }) => {
  edit({ mixing: target.checked });
  if (!target.checked) choose(chosenIds().slice(0, 1));
};
$("keep-style").onclick = () => keep(chosenStyles(state)[0]).catch(failing);
$("save-style").onclick = () => {
  const [{ id, name }] = chosenStyles(state);
  save(`api/${pathOf(id)}`, `${name}.style`);
};

let revealed = null; // the style that was chosen last, which is kept in sight
const reveal = () => $("tiles").querySelector(`[data-key="${CSS.escape(revealed)}"]`)?.scrollIntoView({ block: "nearest" });
new ResizeObserver(reveal).observe($("pane-style"));

watch(({ work, styles, lost }) => {
  const [first, second] = chosenStyles(state);
  const isOwn = !second && first.origin !== "shipped" && !lost.includes(first.id);
  const isMixed = second && !(work.source && drawingOf(work)?.regions);
  list($("tiles"), "tile", styles, "id", drawTile);
  list($("shares"), "share", isMixed ? work.chosen : [], "id", drawShare);
  set("mixing", { checked: work.mixing });
  write("about", hasLut(state) ? "A LUT changes only colours, so it gives a photograph." : second ? null : first.about);
  show("own-style", isOwn);
  show("keep-style", first.origin === "added");
  show("save-style", first.kind !== "lut");
  set("mode-art", { disabled: hasLut(state) });
  write("style-error", messageAt("styles"));
  if (revealed !== work.chosen.at(-1).id) requestAnimationFrame(reveal);
  revealed = work.chosen.at(-1).id;
});
