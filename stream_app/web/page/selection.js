// The alerts that are selected, by their ids. They may be more than are shown.

import { byId, setText } from "./dom.js";
import { counted } from "./wording.js";

export const MOST_AT_ONCE = 10_000;
export const selection = new Set();
export const idOf = (node) => node.item.message.alert_id;

const [feed, all, bulk] = ["feed", "select-all", "bulk"].map(byId);
let matching = { alerts: 0 };

export function showSelection(count = matching) {
  matching = count;
  for (const node of document.querySelectorAll(".cards > li")) node.querySelector("input").checked = selection.has(idOf(node));
  all.disabled = !feed.firstChild;
  all.checked = !all.disabled && [...feed.children].every((node) => selection.has(idOf(node)));
  all.indeterminate = !all.checked && selection.size > 0;
  bulk.hidden = !selection.size;
  const rest = bulk.firstElementChild;
  rest.disabled = !all.checked || selection.size >= Math.min(matching.alerts, MOST_AT_ONCE);
  const offer = matching.or_more || matching.alerts > MOST_AT_ONCE ? `up to ${MOST_AT_ONCE.toLocaleString()}` : `all ${counted(matching)}`;
  setText(rest, `${selection.size.toLocaleString()} selected${rest.disabled ? "" : `. Select ${offer}`}`);
}

export function toggle(node) {
  if (!selection.delete(idOf(node))) selection.add(idOf(node));
  showSelection();
}

all.onchange = () => {
  selection.clear();
  if (all.checked) for (const node of feed.children) selection.add(idOf(node));
  showSelection();
};
