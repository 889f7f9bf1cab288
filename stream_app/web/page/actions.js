// What a moderator does to alerts, by a button or a key.

import { unfold } from "./cards.js";
import { byId, html } from "./dom.js";
import { cards, listed, loadMore } from "./inbox.js";
import { idOf, selection, showSelection, toggle } from "./selection.js";
import { get, post } from "./server.js";
import { pollNow, status } from "./status.js";
import { plural } from "./wording.js";

const [toast, marking, confirming] = ["toast", "marking", "confirming"].map(byId);
const undoable = []; // for each change, the changes that undo it
let fading;

function say(text, canUndo = false) {
  const undo = canUndo && html("button", { type: "button", "data-do": "undo" }, "Undo");
  toast.replaceChildren(html("p", {}, text, undo));
  clearTimeout(fading);
  fading = setTimeout(() => toast.replaceChildren(), 10_000);
}

// Resolves to the dialog's fields, or to null if it was cancelled.
async function ask(dialog, heading, focused, suggested) {
  const form = dialog.querySelector("form");
  form.reset();
  form.author.value = localStorage.author ?? "";
  dialog.querySelector("h2").textContent = heading;
  dialog.returnValue = "";
  dialog.showModal();
  if (suggested) form.verdict.value = suggested;
  form.querySelector(`[name=${focused}]${suggested ? ":checked" : ""}`).focus();
  await new Promise((resolve) => (dialog.onclose = resolve));
  if (!dialog.returnValue) return null;
  localStorage.author = form.author.value;
  return Object.fromEntries(new FormData(form));
}

function confirm(heading, text, yes) {
  confirming.querySelector("p").textContent = text;
  confirming.querySelector("[name=yes]").textContent = yes;
  return ask(confirming, heading, "author");
}

const send = (change) => post("inbox/marks", { ...change, author: localStorage.author });

async function mark(node, ids, change, undoing) {
  // The focus moves at once, so that the next key is for the next alert.
  const later = node && change.action === "handled" ? cards().slice(cards().indexOf(node) + 1) : [];
  (later.find((next) => next.item.open && !ids.includes(idOf(next))) ?? node ?? byId("summary")).focus();
  const changed = await send({ alert_ids: ids, ...change });
  if (changed.length) undoable.push(undoing(changed));
  for (const id of ids) selection.delete(id);
  showSelection();
  const left = ids.length - changed.length;
  const why = change.action === "reopened" ? "open already" : `handled already${change.verdict ? ", or spikes" : ""}`;
  say(`${plural(changed.length, "alert")} ${change.action}.${left ? ` Left as they were: ${left} (${why}).` : ""}`, changed.length > 0);
  pollNow();
}

async function handle(node, ids, focused, verdict) {
  let fields = {};
  if (focused || !localStorage.author) {
    marking.querySelector("fieldset").hidden = ids.length === 1 && node && !node.item.message.review;
    const likeliest = node?.item.message.label === "neither" ? "very_negative" : "neither";
    fields = await ask(marking, `Handle ${plural(ids.length, "alert")}`, focused ?? "author", focused === "verdict" && likeliest);
  }
  if (!fields) return;
  const change = { action: "handled", note: fields.note, verdict: fields.verdict || verdict };
  await mark(node, ids, change, (changed) => [{ alert_ids: changed, action: "reopened" }]);
}

async function reopen(node, ids) {
  if (!localStorage.author && !(await confirm(`Reopen ${plural(ids.length, "alert")}`, "", "Reopen"))) return;
  const verdicts = new Map(cards().map((each) => [idOf(each), each.item.marks.at(-1)?.verdict]));
  await mark(node, ids, { action: "reopened" }, (changed) =>
    [...Map.groupBy(changed, (id) => verdicts.get(id) ?? null)].map(([verdict, alert_ids]) => ({ alert_ids, action: "handled", verdict })),
  );
}

async function undo() {
  const changes = undoable.pop();
  if (!changes) return say("There is nothing to undo.");
  try {
    for (const change of changes) await send(change);
  } catch (error) {
    undoable.push(changes);
    throw error;
  }
  say("Undone.");
  cards().find((node) => idOf(node) === changes[0].alert_ids[0])?.focus();
  pollNow();
}

async function erase(node) {
  const text = "Its text, its notes and its verdict leave the inbox for everyone. This cannot be undone.";
  if (!(await confirm("Erase this review?", text, "Erase"))) return;
  await post("inbox/erasures", { alert_id: idOf(node), author: localStorage.author });
  (node.nextSibling ?? byId("summary")).focus();
  say("The review is erased.");
  pollNow();
}

async function move(node, step) {
  const visible = () => cards().find((each) => each.getBoundingClientRect().top > byId("bar").getBoundingClientRect().top);
  if (step > 0 && node && node === cards().at(-1)) await loadMore();
  (node ? cards()[cards().indexOf(node) + step] : (scrollY ? visible() : cards()[0]))?.focus();
}

const WRITES = {
  handle: (node, ids) => handle(node, ids),
  note: (node, ids) => handle(node, ids, "note"),
  wrong: (node, ids) => handle(node, ids, "verdict"),
  right: (node) => node?.item.message.review && handle(node, [idOf(node)], null, node.item.message.label),
  reopen,
  erase,
  select: (node) => node && toggle(node),
};
const OTHERS = {
  undo,
  next: (node) => move(node, 1),
  previous: (node) => move(node, -1),
  unfold: (node) => node && (node.querySelector(".behind")?.click(), unfold(node)),
  search: () => byId("filters").search.focus(),
  keys: () => byId("keys").showModal(),
  "select-matching": async () => {
    for (const id of await get("inbox/ids", listed())) selection.add(id);
    showSelection();
    byId("bulk").querySelector("[data-do=handle]").focus();
  },
};
const KEYS = {
  j: "next", k: "previous", o: "unfold", x: "select", e: "handle", n: "note", w: "wrong", c: "right",
  r: "reopen", u: "undo", "/": "search", "?": "keys",
};

// A card's button is for that card. A key is for the selection, if there is one.
async function perform(action, node, onSelection) {
  const ids = onSelection && selection.size ? [...selection] : node ? [idOf(node)] : [];
  try {
    if (action in OTHERS) await OTHERS[action](node);
    else if (status().temporary) say("Set database on the worker to mark alerts.");
    else if (ids.length) await WRITES[action](node, ids);
  } catch (error) {
    say(`That was not done. ${error.message}`);
  }
}

addEventListener("click", ({ target }) => {
  const node = target.closest(".cards > li");
  const action = target.closest("[data-do]")?.dataset.do;
  if (action) perform(action, node, !node);
  else if (node && target.type === "checkbox") toggle(node);
});

addEventListener("keydown", (event) => {
  const { target, key, ctrlKey, metaKey, altKey } = event;
  const action = KEYS[key.toLowerCase()];
  const typing = target.closest("dialog, select, textarea, input:not([type=checkbox])");
  if (!action || typing || ctrlKey || metaKey || altKey || byId("inbox").hidden) return;
  event.preventDefault();
  perform(action, target.closest(".cards > li"), true);
});

byId("show-keys").onclick = OTHERS.keys;
