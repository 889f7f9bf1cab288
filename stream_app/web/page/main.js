// Shows the view that the address names, and keeps it current.

import "./actions.js";
import { address } from "./address.js";
import * as brands from "./brands.js";
import { byId } from "./dom.js";
import { offer } from "./filters.js";
import * as inbox from "./inbox.js";
import { reportFailure, status, watch } from "./status.js";
import * as trial from "./trial.js";

// It holds still for its reader, unless it was made before the inbox had caught up.
const report = {
  show() {
    this.partial = status().stale || status().behind > 0;
    byId("report").querySelector("iframe").contentWindow.location.replace("inbox/report");
  },
  refresh() {
    if (this.partial && !status().stale && !status().behind) this.show();
  },
};
const VIEWS = { inbox, brands, report, try: trial };
const current = () => (Object.hasOwn(VIEWS, address().view) ? address().view : "inbox");
let shown; // the address that is on show
let started = false;

async function show() {
  const wanted = location.search;
  shown = null;
  for (const node of byId("views").children) {
    const { view } = node.dataset;
    node.ariaCurrent = view === current() ? "page" : null;
    byId(view).hidden = view !== current();
  }
  await VIEWS[current()].show();
  shown = wanted;
}

addEventListener("popstate", async () => {
  if (status()) await show().catch(reportFailure);
  // The link that was followed may be gone, and the focus with it.
  const focused = document.activeElement;
  if (focused === document.body || !focused.checkVisibility()) byId(current()).querySelector("h2")?.focus();
});

watch(async ({ marks, choices }) => {
  if (!started) offer(choices);
  started = true;
  inbox.applyMarks(marks);
  await (shown === location.search ? VIEWS[current()].refresh?.() : show());
});
