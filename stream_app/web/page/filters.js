// The inbox's filters: from the address to a query, and back to the controls that show them.

import { address, bind, link } from "./address.js";
import { byId, html, reconcile, setText } from "./dom.js";
import { get } from "./server.js";
import { capitalised, counted, language, seconds, spoken } from "./wording.js";

const form = byId("filters");
const fill = bind(form);
const PASSED_ON = ["status", "sort", "brand", "label", "theme", "urgent", "language"];
const QUEUES = {
  all: {},
  urgent: { urgent: "any" },
  spike: { label: "spike" },
  very_negative: { label: "very_negative" },
  very_positive: { label: "very_positive" },
};
const CHIPS = {
  brand: (name) => name || "No brand",
  theme: capitalised,
  urgent: (kind) => kind !== "any" && `Urgent: ${kind}`,
  language,
  from: (day) => `From ${day}`,
  to: (day) => `To ${day}`,
  percent: (least) => `At least ${least}%`,
  new: () => "New since your last visit",
};

function midnight(day, daysLater = 0) {
  const date = new Date(`${day}T00:00`);
  return date.setDate(date.getDate() + daysLater) / 1000 || null;
}

export function query(lastVisit) {
  const given = address();
  return {
    ...Object.fromEntries(PASSED_ON.map((name) => [name, given[name]])),
    search: given.search?.trim(),
    since: midnight(given.from),
    before: midnight(given.to, 1),
    probability: given.percent && given.percent / 100,
    after_id: given.new && lastVisit,
  };
}

// The same for every queue, so that each shows its own count.
export const acrossQueues = (asked) => ({ ...asked, label: null, urgent: null });

export const behind = (spike) => ({
  status: "all",
  sort: "time",
  brand: spike.brand ?? "",
  label: spike.label,
  theme: spike.theme,
  since: seconds(spike.started),
  before: address().later ? null : seconds(spike.detected) + 1,
});

export const kindOfAlert = ({ urgent, label, status }) =>
  [status !== "all" && (status ?? "open"), urgent && "urgent", label && label !== "spike" && spoken(label), label === "spike" ? "spike" : "alert"]
    .filter(Boolean)
    .join(" ");

export function showFilters() {
  const given = address();
  fill();
  form.sort.disabled = Boolean(given.search);
  if (given.search) form.sort.value = "time";
  for (const node of byId("queues").children) {
    const { urgent = null, label = null } = QUEUES[node.dataset.count];
    node.setAttribute("href", link({ urgent, label }));
    node.ariaCurrent = Boolean(urgent) === Boolean(given.urgent) && label == given.label ? "page" : null;
  }
}

export function chips() {
  const given = address();
  return Object.entries(CHIPS).flatMap(([name, words]) => {
    const text = name in given && words(given[name]);
    return text ? [{ text: `${text} ✕`, href: link({ [name]: null }), label: `Remove the filter ${text}` }] : [];
  });
}

export function showChips(wanted) {
  const build = ({ text, href, label }) => html("a", { class: "chip", href, "aria-label": label ?? text }, text);
  reconcile(byId("chips"), wanted, JSON.stringify, build);
}

export function showQueues(counts) {
  for (const node of byId("queues").children) setText(node.lastChild, counted(counts[node.dataset.count]));
}

export function offer(choices) {
  for (const [name, values] of Object.entries(choices)) {
    const words = name === "language" ? language : capitalised;
    form[name].append(...values.map((value) => html("option", { value }, words(value))));
  }
}

form.brand.onfocus = async () => {
  const names = await get("inbox/names").catch(() => []);
  reconcile(byId("names"), names.filter(Boolean), String, (value) => html("option", { value }));
};

const wide = matchMedia("(min-width: 861px)");
(wide.onchange = () => (byId("more-filters").open = wide.matches))();
