// Everything on the page is built here, from elements and text nodes. Nothing is parsed as markup.

export const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

export const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// A screen reader reads a live region out each time that it is set.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Spans count code points, as Python does, and a JavaScript string counts an emoji as two.
export function highlighted(text, evidence, field = "text") {
  const characters = Array.from(text);
  const slice = (start, end) => characters.slice(start, end).join("");
  const phrases = evidence.filter((phrase) => phrase.field === field && phrase.end <= characters.length);
  const nodes = [];
  let at = 0;
  for (const { start, end } of phrases.sort((one, other) => one.start - other.start)) {
    if (end <= at) continue;
    nodes.push(slice(at, start), html("mark", {}, slice(Math.max(at, start), end)));
    at = end;
  }
  return [...nodes, slice(at)];
}

// Makes `list` show `items`. What is there already stays put, and so keeps focus and selection.
export function reconcile(list, items, keyOf, build) {
  const keys = items.map(keyOf);
  const wanted = new Set(keys);
  for (const node of [...list.children]) if (!wanted.has(node.key)) node.remove();
  const there = new Map([...list.children].map((node) => [node.key, node]));
  keys.forEach((key, place) => {
    const node = there.get(key) ?? Object.assign(build(items[place]), { key });
    if (list.children[place] !== node) list.insertBefore(node, list.children[place] ?? null);
  });
}
