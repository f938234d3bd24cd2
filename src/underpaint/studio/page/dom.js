// Small helpers for drawing the state. Text goes in by properties, so it is never read as HTML.

export const $ = (id) => document.getElementById(id);

/** Give an element, or the one of that id, these properties. Those that it has are left alone. */
export function set(target, properties) {
  const node = typeof target === "string" ? $(target) : target;
  for (const [name, value] of Object.entries(properties)) {
    if (String(node[name]) !== String(value)) node[name] = value;
  }
  return node;
}

export const show = (id, isShown) => set(id, { hidden: !isShown });
export const write = (id, text) => set(id, { textContent: text ?? "" });

/** Point an image or a player at an address, without loading the same one again. */
export function load(node, address) {
  if (!address) node.removeAttribute("src");
  else if (node.getAttribute("src") !== address) node.src = address;
}

const drawn = new WeakMap();

export function paint(canvas, bitmap) {
  if (!bitmap || drawn.get(canvas) === bitmap) return;
  drawn.set(canvas, bitmap);
  const context = set(canvas, { width: bitmap.width, height: bitmap.height }).getContext("2d");
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.drawImage(bitmap, 0, 0);
}

/** Keep one copy of a template in `parent` for each item, by its `key`, and have `fill` draw it. */
export function list(parent, template, items, key, fill) {
  const old = new Map([...parent.querySelectorAll(":scope > [data-key]")].map((x) => [x.dataset.key, x]));
  const nodes = items.map((item) => {
    const node = old.get(item[key]) ?? $(template).content.firstElementChild.cloneNode(true);
    old.delete((node.dataset.key = item[key]));
    fill((selector) => (selector ? node.querySelector(selector) : node), item);
    return node;
  });
  old.forEach((node) => node.remove());
  const fixed = parent.querySelectorAll(":scope > :not([data-key])").length;
  nodes.forEach((node, i) => {
    const there = parent.children[fixed + i];
    if (there !== node) parent.insertBefore(node, there ?? null); // moving one would take its focus
  });
}

/** Call `take` with the files that are chosen in a file input. */
export function onFiles(id, take) {
  $(id).onchange = () => {
    if ($(id).files.length) take([...$(id).files]);
    $(id).value = ""; // so that the same file can be chosen again
  };
}

export function save(address, name) {
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
}
