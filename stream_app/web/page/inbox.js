// The list of alerts. It changes by itself only while nobody is working in it.

import { address, link } from "./address.js";
import { card, showMarks, unfold } from "./cards.js";
import { byId, reconcile, setText } from "./dom.js";
import { acrossQueues, behind, chips, kindOfAlert, query, showChips, showFilters, showQueues } from "./filters.js";
import { selection, showSelection } from "./selection.js";
import { get } from "./server.js";
import { isPaused, lastVisit, reportFailure, status } from "./status.js";
import { counted, plural } from "./wording.js";

const [feed, pinned, more, arrived, summary] = ["feed", "pinned", "more", "arrived", "summary"].map(byId);
const build = (item) => card(item, item.id > (lastVisit() ?? Infinity));
const keyOf = (item) => `${item.id} ${item.message.alert_id}`;

// What is listed: the query, where its next page starts, and the newest alert when it was asked.
let shown = { asked: null };
let loads = 0;

export const cards = () => [...pinned.children, ...feed.children];
export const listed = () => shown.asked && { ...shown.asked, up_to_id: shown.lastId };

export async function show() {
  showFilters();
  selection.clear();
  await load();
  scrollTo(0, 0);
  if (address().alert && pinned.firstChild?.querySelector(".folded")) unfold(pinned.firstChild);
}

export async function refresh() {
  const working =
    scrollY > 0 ||
    selection.size ||
    String(getSelection()) ||
    document.querySelector("dialog[open], #feed:is(:hover, :focus-within) li, #feed [aria-expanded=true]");
  if (!shown.loaded || !(working || isPaused())) await load();
  else await count();
}

async function load() {
  const [mine, lastId, { alert }] = [++loads, status().last_id, address()];
  const one = alert && (await get(`inbox/alerts/${encodeURIComponent(alert)}`));
  const spike = one && !one.message.review ? one.message : null;
  const asked = alert ? spike && behind(spike) : query(lastVisit());
  const page = asked ? await get("inbox/alerts", { ...asked, up_to_id: lastId }) : { items: [] };
  if (mine !== loads) return;
  shown = { asked, spike, lastId, next: page.next, loaded: true };
  byId("inbox").classList.toggle("single", Boolean(alert));
  reconcile(pinned, one ? [one] : [], keyOf, build);
  reconcile(feed, page.items, keyOf, build);
  applyMarks(page.items.flatMap((item) => item.marks));
  showEnd();
  await count();
}

export async function loadMore() {
  const from = shown;
  if (!from.next) return;
  const page = await get("inbox/alerts", { ...listed(), after: JSON.stringify(from.next) });
  if (from !== shown) return;
  shown = { ...from, next: page.next };
  reconcile(feed, [...[...feed.children].map((node) => node.item), ...page.items], keyOf, build);
  showEnd();
}

async function count() {
  const { asked, spike, lastId } = shown;
  const back = { text: "← All alerts", href: "?" };
  if (!asked) {
    setText(summary, "");
    arrived.hidden = true;
    return showChips([back]);
  }
  const after = (id) => (id != null && id < status().last_id ? get("inbox/counts", { ...asked, after_id: id }) : null);
  const [queues, narrowed, unseen, later] = await Promise.all([
    get("inbox/counts", acrossQueues(asked)),
    (asked.label || asked.urgent) && get("inbox/counts", asked),
    after(lastVisit()),
    after(lastId),
  ]);
  if (asked !== shown.asked) return;
  const { all } = narrowed || queues;
  const noun = `${kindOfAlert(asked)}${all.alerts === 1 ? "" : "s"}`;
  showQueues(queues);
  showSelection(all);
  arrived.hidden = !later?.all.alerts;
  if (later) setText(arrived, `Show ${counted(later.all)} new`);
  if (spike) {
    const { later } = address();
    const lacking = all.alerts < spike.extreme && !all.or_more;
    setText(summary, lacking ? `${all.alerts} of its ${plural(spike.extreme, "review")} are in the inbox` : `${counted(all)} reviews ${later ? "since it began" : "behind it"}`);
    return showChips([{ text: later ? "Only until it was raised" : "Include later ones", href: link({ later: later ? null : 1 }) }, back]);
  }
  setText(summary, `${counted(all)} ${noun}`);
  const news = unseen?.all.alerts && !address().new;
  showChips([...chips(), ...(news ? [{ text: `${counted(unseen.all)} new since your last visit`, href: link({ new: 1 }) }] : [])]);
}

function showEnd() {
  const { behind, stale } = status();
  const filtered = Object.keys(address()).length;
  let text = "That is all.";
  if (address().alert && !pinned.firstChild) text = "This alert is not in the inbox. It may be on its way, or have expired or been erased.";
  else if (!shown.asked || shown.next) text = "";
  else if (behind || stale) text = "More may be on their way from Kafka.";
  else if (!feed.firstChild) text = filtered ? "No alert matches." : "Nothing is open.";
  setText(byId("end"), text);
  more.hidden = !shown.next;
  showSelection();
}

// What a colleague, or this moderator, has done.
export function applyMarks(marks) {
  const nodes = new Map(cards().map((node) => [node.item.message.alert_id, node]));
  for (const mark of marks) {
    const node = nodes.get(mark.alert_id);
    if (!node || node.item.marks.some(({ id }) => id >= mark.id)) continue;
    node.item.marks.push(mark);
    node.item.open = mark.action === "reopened";
    if (mark.action === "erased") node.remove();
    else showMarks(node);
  }
}

more.onclick = () => loadMore().catch(reportFailure);
new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && more.click(), { rootMargin: "600px" }).observe(more);
arrived.onclick = () => show().then(() => summary.focus(), reportFailure);
