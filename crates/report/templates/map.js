// Draws the map and answers the pointer and the keys. A user's text only ever enters the page as a text node.

const MAX_DISCS = 5000; // With more nodes in sight, pixels are set directly, which is many times faster.
const MAX_NAMED_NODES = 60;
const MAX_CLASS_TAGS = 80;
const MAX_RESULTS = 12;
const MAX_LISTED_EDGES = 100;
const MAX_LISTED_CLASSES = 1000;
const REACH = 14;
const KEY_STEP = 60;
const ZOOM_STEP = 1.5;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function unpack(Type, base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Type(bytes.buffer);
}

function unpackLists({ ends, items }) {
  const [allEnds, allItems] = [unpack(Uint32Array, ends), unpack(Uint32Array, items)];
  const start = (node) => (node > 0 ? allEnds[node - 1] : 0);
  return { start, of: (node) => Array.from(allItems.subarray(start(node), allEnds[node])) };
}

const count = data.ids.length;
const names = data.names ?? data.ids;
const points = unpack(Float32Array, data.points);
const shades = unpack(Uint32Array, data.shades);
const cosines = unpack(Float32Array, data.cosines);
const nearest = unpackLists(data.nearest);
const edges = data.edges && unpackLists(data.edges);
const isShown = new Uint8Array(data.palette.length).fill(1);
const canvas = byId("map");
const pen = canvas.getContext("2d");
const view = { x: 0, y: 0, scale: 1, wholeScale: 1, width: 0, height: 0 };
let chosen = -1;

// The view

const screenX = (node) => view.width / 2 + (points[2 * node] - view.x) * view.scale;
const screenY = (node) => view.height / 2 - (points[2 * node + 1] - view.y) * view.scale;

function showAll() {
  const [low, high] = [[Infinity, Infinity], [-Infinity, -Infinity]];
  points.forEach((value, index) => {
    low[index % 2] = Math.min(low[index % 2], value);
    high[index % 2] = Math.max(high[index % 2], value);
  });
  view.x = (low[0] + high[0]) / 2;
  view.y = (low[1] + high[1]) / 2;
  const fit = 0.9 * Math.min(view.width / (high[0] - low[0]), view.height / (high[1] - low[1]));
  view.scale = view.wholeScale = Number.isFinite(fit) ? fit : 1;
  redraw();
}

function pan(right, down) {
  view.x -= right / view.scale;
  view.y += down / view.scale;
  redraw();
}

/** Zooms while the spot under (x, y) stays where it is. */
function zoom(factor, x = view.width / 2, y = view.height / 2) {
  const [right, down] = [x - view.width / 2, y - view.height / 2];
  pan(-right, -down);
  view.scale = Math.min(Math.max(view.scale * factor, view.wholeScale / 2), view.wholeScale * 2000);
  pan(right, down);
}

function resize() {
  const wasWhole = view.scale === view.wholeScale;
  [view.width, view.height] = [canvas.clientWidth, canvas.clientHeight];
  canvas.width = Math.max(1, Math.round(view.width * devicePixelRatio));
  canvas.height = Math.max(1, Math.round(view.height * devicePixelRatio));
  if (wasWhole && view.width > 0) showAll();
  redraw();
}

/** The nearest node that is switched on, or -1 if none is within `reach`. */
function nodeAt(x, y, reach) {
  let [best, least] = [-1, reach * reach];
  for (let node = 0; node < count; node++) {
    const distance = (screenX(node) - x) ** 2 + (screenY(node) - y) ** 2;
    if (distance < least && isShown[shades[node]]) [best, least] = [node, distance];
  }
  return best;
}

// Drawing

const inSight = new Uint32Array(count);
const channels = data.palette.map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));
const pixelColours = new Uint32Array(Uint8Array.from(channels.flatMap((rgb) => [...rgb, 255])).buffer);
let image = null;
let isDue = false;

function redraw() {
  if (!isDue) requestAnimationFrame(draw);
  isDue = true;
}

function draw() {
  isDue = false;
  let seen = 0;
  for (let node = 0; node < count; node++) {
    const x = screenX(node);
    const y = screenY(node);
    if (isShown[shades[node]] && x >= 0 && y >= 0 && x < view.width && y < view.height) inSight[seen++] = node;
  }
  const nodes = inSight.subarray(0, seen);
  const radius = Math.min(6, Math.max(0.7, Math.sqrt((view.width * view.height) / seen) / 5.5));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, view.width, view.height);
  if (seen > MAX_DISCS) drawSquares(nodes, radius);
  else nodes.forEach((node) => drawDisc(node, radius));

  const taken = [];
  if (chosen >= 0) drawChosen(radius, taken);
  for (const { name, shade, anchor } of data.classes.slice(0, MAX_LISTED_CLASSES)) {
    if (isShown[shade] && taken.length < MAX_CLASS_TAGS) drawTag(name, anchor, 0, taken, data.palette[shade]);
  }
  if (seen <= MAX_NAMED_NODES) nodes.forEach((node) => drawTag(names[node], node, 16, taken));
  canvas.dataset.inSight = seen;
}

function drawSquares(nodes, radius) {
  const { width, height } = canvas;
  if (image?.width !== width || image.height !== height) image = pen.createImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer).fill(0);
  const ratio = devicePixelRatio;
  const side = Math.round(1.8 * radius * ratio);
  for (const node of nodes) {
    const left = Math.max(0, Math.min(width - side, Math.round(screenX(node) * ratio - side / 2)));
    const top = Math.round(screenY(node) * ratio - side / 2);
    for (let row = top; row < top + side; row++) {
      for (let column = left; column < left + side; column++) pixels[row * width + column] = pixelColours[shades[node]];
    }
  }
  pen.putImageData(image, 0, 0);
}

function drawDisc(node, radius) {
  pen.fillStyle = data.palette[shades[node]];
  pen.beginPath();
  pen.arc(screenX(node), screenY(node), radius, 0, 2 * Math.PI);
  pen.fill();
}

function drawChosen(radius, taken) {
  pen.strokeStyle = "#0008";
  pen.lineWidth = 1;
  pen.beginPath();
  for (const other of edges?.of(chosen) ?? []) {
    pen.moveTo(screenX(chosen), screenY(chosen));
    pen.lineTo(screenX(other), screenY(other));
  }
  pen.stroke();
  pen.strokeStyle = "#000";
  for (const node of [...nearest.of(chosen), chosen]) {
    pen.lineWidth = node === chosen ? 3 : 1.5;
    drawDisc(node, radius + (node === chosen ? 4 : 2));
    pen.stroke();
  }
  drawTag(names[chosen], chosen, 24, taken, "#000");
}

/** Writes `text` above `node`, unless the place is `taken`. With a `border`, it stands in a box. */
function drawTag(text, node, lift, taken, border) {
  const short = text.length > 40 ? `${text.slice(0, 40)}…` : text;
  const [x, y] = [screenX(node), screenY(node) - lift];
  if (x < 0 || y < 0 || x > view.width || y > view.height) return;
  pen.font = "13px system-ui, sans-serif";
  const [halfWidth, halfHeight] = [pen.measureText(short).width / 2 + 4, 9];
  const overlaps = (box) => Math.abs(box.x - x) < box.halfWidth + halfWidth && Math.abs(box.y - y) < 2 * halfHeight;
  if (taken.some(overlaps)) return;
  taken.push({ x, y, halfWidth });
  if (border) {
    Object.assign(pen, { fillStyle: "#fffe", strokeStyle: border, lineWidth: 1.5 });
    pen.beginPath();
    pen.rect(x - halfWidth, y - halfHeight, 2 * halfWidth, 2 * halfHeight);
    pen.fill();
    pen.stroke();
  }
  Object.assign(pen, { fillStyle: "#000", textAlign: "center", textBaseline: "middle" });
  pen.fillText(short, x, y + 1);
}

// The panel

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function swatch(shade) {
  const made = element("span", { className: "swatch" });
  made.style.background = data.palette[shade];
  return made;
}

const otherId = (node) => (names[node] === data.ids[node] ? "" : data.ids[node]);
const about = (node) => [otherId(node), data.details[node]].filter(Boolean).join(" · ");

function nodeRow(node, remark = otherId(node)) {
  const onclick = () => {
    visit(node);
    // The button is gone by now, and the keyboard should go on from the new list.
    byId("chosen").firstChild.focus();
  };
  const parts = [swatch(shades[node]), element("span", {}, names[node]), element("small", {}, remark)];
  return element("button", { className: "row", title: about(node), onclick }, ...parts);
}

function choose(node) {
  chosen = node;
  byId("chosen").replaceChildren(...(node < 0 ? [] : describe(node)));
  redraw();
}

function describe(node) {
  const near = nearest.of(node).map((other, rank) => nodeRow(other, cosines[nearest.start(node) + rank].toFixed(3)));
  const parts = [
    element("h2", { tabIndex: -1 }, names[node]),
    element("p", {}, about(node)),
    element("h3", {}, "Nearest vectors, by cosine"),
    element("div", { id: "nearest" }, ...(near.length ? near : ["None: its vector is all zeros."])),
  ];
  if (!edges) return parts;
  const linked = edges.of(node);
  const more = linked.length > MAX_LISTED_EDGES ? `, of which the first ${MAX_LISTED_EDGES}` : "";
  const rows = linked.slice(0, MAX_LISTED_EDGES).map((other) => nodeRow(other));
  return [...parts, element("h3", {}, `Edges: ${linked.length}${more}`), element("div", { id: "edges" }, ...rows)];
}

/** Chooses `node` and brings it to the middle. */
function visit(node) {
  [view.x, view.y] = [points[2 * node], points[2 * node + 1]];
  view.scale = Math.max(view.scale, view.wholeScale * Math.sqrt(count / 400));
  byId("results").replaceChildren();
  choose(node);
}

const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
let searchable = null;

/** The nodes whose name or id holds `typed`, the shortest name first. */
function matches(typed) {
  const wanted = folded(typed.trim());
  if (!wanted) return [];
  searchable ??= [names, ...(data.names ? [data.ids] : [])].map((texts) => texts.map(folded));
  const found = new Map();
  for (const texts of searchable) {
    texts.forEach((text, node) => text.includes(wanted) && found.set(node, Math.min(text.length, found.get(node) ?? Infinity)));
  }
  return [...found].toSorted((a, b) => a[1] - b[1]).map(([node]) => node);
}

function search() {
  const typed = byId("search").value;
  const found = matches(typed);
  const remark = found.length > MAX_RESULTS ? `${found.length} nodes match.` : "";
  byId("results").replaceChildren(
    ...found.slice(0, MAX_RESULTS).map((node) => nodeRow(node)),
    element("small", {}, typed.trim() && !found.length ? "No node matches." : remark),
  );
}

function classKey() {
  const listed = data.classes.slice(0, MAX_LISTED_CLASSES);
  const boxes = listed.map(({ shade }) => {
    const onchange = (event) => {
      isShown[shade] = Number(event.target.checked);
      redraw();
    };
    return element("input", { type: "checkbox", checked: true, onchange });
  });
  const switchAll = (label, on) => {
    const onclick = () => {
      isShown.fill(Number(on));
      boxes.forEach((box) => (box.checked = on));
      redraw();
    };
    return element("button", { onclick }, label);
  };
  const rows = listed.map(({ name, shade, size }, index) => {
    const parts = [boxes[index], swatch(shade), element("span", {}, name), element("small", {}, size.toLocaleString("en"))];
    return element("label", { className: "row" }, ...parts);
  });
  return [element("h2", {}, "Classes"), element("p", {}, switchAll("Show all", true), " ", switchAll("Hide all", false)), ...rows];
}

function scaleKey({ title, marks }) {
  const ramp = element("div", { className: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${data.palette.slice(0, -1)})`;
  const numbers = marks.map((mark) => element("small", {}, mark));
  return [element("h2", {}, title), ramp, element("div", { className: "marks" }, ...numbers)];
}

// The pointer and the keys

const pointers = new Map();
let travelled = 0;

function hover(x, y) {
  const [node, tip] = [nodeAt(x, y, REACH), byId("tip")];
  tip.hidden = node < 0;
  if (tip.hidden) return;
  tip.replaceChildren(element("b", {}, names[node]), element("br", {}), about(node));
  tip.style.left = `${Math.max(0, Math.min(x + 14, view.width - tip.offsetWidth))}px`;
  tip.style.top = `${Math.min(y + 14, view.height - tip.offsetHeight)}px`;
}

function drag({ pointerId, offsetX: x, offsetY: y }) {
  const before = pointers.get(pointerId);
  const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
  pointers.set(pointerId, { x, y });
  travelled += Math.hypot(x - before.x, y - before.y);
  if (!other) return pan(x - before.x, y - before.y);
  const gap = (from) => Math.max(1, Math.hypot(from.x - other.x, from.y - other.y));
  return zoom(gap({ x, y }) / gap(before), other.x, other.y);
}

const KEYS = new Map([
  ["ArrowLeft", () => pan(KEY_STEP, 0)],
  ["ArrowRight", () => pan(-KEY_STEP, 0)],
  ["ArrowUp", () => pan(0, KEY_STEP)],
  ["ArrowDown", () => pan(0, -KEY_STEP)],
  ["+", () => zoom(ZOOM_STEP)],
  ["=", () => zoom(ZOOM_STEP)],
  ["-", () => zoom(1 / ZOOM_STEP)],
  ["0", showAll],
  ["Enter", () => choose(nodeAt(view.width / 2, view.height / 2, Infinity))],
  ["Escape", () => choose(-1)],
  ["/", () => byId("search").focus()],
]);

canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  travelled = pointers.size ? Infinity : 0;
  pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
  byId("tip").hidden = true;
});
canvas.addEventListener("pointermove", (event) => (pointers.has(event.pointerId) ? drag(event) : hover(event.offsetX, event.offsetY)));
canvas.addEventListener("pointerup", (event) => {
  if (pointers.delete(event.pointerId) && travelled < 5) choose(nodeAt(event.offsetX, event.offsetY, REACH));
});
canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
canvas.addEventListener("pointerleave", () => (byId("tip").hidden = true));
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.offsetX, event.offsetY);
});
canvas.addEventListener("keydown", (event) => {
  if (!KEYS.has(event.key) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  KEYS.get(event.key)();
});
byId("search").addEventListener("input", search);
byId("search").addEventListener("keydown", (event) => {
  if (event.key === "Enter") matches(event.target.value).slice(0, 1).forEach(visit);
});
byId("zoom-in").addEventListener("click", () => zoom(ZOOM_STEP));
byId("zoom-out").addEventListener("click", () => zoom(1 / ZOOM_STEP));
byId("zoom-all").addEventListener("click", showAll);

if (data.classes.length) byId("key").append(...classKey());
if (data.scale) byId("key").append(...scaleKey(data.scale));
new ResizeObserver(resize).observe(canvas);
