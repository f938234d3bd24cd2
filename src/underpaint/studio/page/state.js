// The page's one state. Events replace it, and watchers draw the page and fetch from it alone.

/** What belongs to one picture, and starts afresh with the next. */
export const FOR_ONE_PICTURE = {
  mask: [], // steps, of which the last is undone first
  regions: false,
  time: 0, // seconds, as are `start` and `end`
  start: 0,
  end: 0,
  fadeIn: "",
  fadeOut: "",
  format: "png",
  codec: "",
  quality: 70,
  size: "",
  panorama: false,
  keepMetadata: false,
  reversible: false,
  lock: false,
  passphrase: "",
  repeat: "",
  unlock: "", // the passphrase of the open picture
};

export let state = {
  /** The picture and the settings: all that a download depends on. */
  work: {
    source: null, // its facts and name; its `carrier` is the painting that it was restored from
    chosen: [], // the styles, as { id, share }; the shares sum to 100
    mixing: false,
    mode: "art",
    method: "brushwork",
    strength: 100,
    stroke: 1,
    detail: 50,
    autoPalette: true,
    palette: 50,
    keepColors: false,
    ...FOR_ONE_PICTURE,
  },
  styles: [], // the gallery
  results: [], // the jobs, running or finished; each has the `key` of the order that it answers
  showing: null, // the token of the result that is on the stage
  tab: "style",

  // A reload keeps the above, and none of the following.
  pictures: {}, // the previews by slot; each has the `key` of the view that it answers
  message: null, // { place, text }, until the next change to the work
  opening: null, // the one picture that is on its way
  camera: null,
  lost: [], // ids that the server no longer knows
  isOffline: false,
  visible: [], // the styles whose tiles are in sight
  zoom: 0, // 0 fits the stage
  split: 25,
  tool: "draw",
  brush: 10,
  veil: true,
  drawing: null, // the stroke under the pointer
  isSliding: false,
  showsPassphrase: false,
};

const watchers = [];
let isDue = false;

/** Have `watcher` called with the state after every change. Several in a row count as one. */
export function watch(watcher) {
  watchers.push(watcher);
}

export function update(changes) {
  state = { ...state, ...changes };
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    for (const watcher of watchers) watcher(state);
  });
}

/** Change the work. What was said of it before no longer holds. */
export function edit(changes) {
  update({ work: { ...state.work, ...changes }, message: null, showing: null });
}

export const say = (place, text) => update({ message: { place, text } });
export const messageAt = (place) => (state.message?.place === place ? state.message.text : null);
export const styleOf = (id) => state.styles.find((style) => style.id === id);
export const newToken = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
