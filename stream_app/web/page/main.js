// Asks for what to show, again and again. It asks only once the last answer is drawn, and an
// answer has a fixed size, so a flood of alerts cannot get ahead of the browser.

import { card, verdictCard } from "./cards.js";
import { brandCard } from "./chart.js";
import { html, reconcile } from "./dom.js";

const [filters, feed, brands, names, status, pause, trial, verdict] = (
  ["filters", "feed", "brands", "names", "status", "pause", "try", "verdict"]
).map((id) => document.getElementById(id));
let paused = false;

const query = () => new URLSearchParams([...new FormData(filters)].filter(([, value]) => value)).toString();

async function ask(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The worker does not answer.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function say(text, state) {
  if (status.textContent !== text) status.textContent = text;
  status.className = state;
}

// Returns a function that asks at once, as when a filter has changed.
function poll(path, milliseconds, list, show) {
  let timer;
  let latest;
  async function turn(asked = false) {
    clearTimeout(timer);
    const mine = (latest = Symbol());
    const wanted = () => mine === latest && (asked || !paused);
    try {
      if (wanted() && (asked || !document.hidden)) {
        const answer = await ask(`${path}?${query()}`);
        // What has the keyboard's focus must not be taken from under it.
        if (wanted()) show(answer, !asked && list.querySelector(":focus-visible"));
      }
    } catch (error) {
      say(error.message, "down");
    }
    if (mine === latest) timer = setTimeout(turn, milliseconds);
  }
  return () => turn(true);
}

function showFeed({ items, totals, sampled }, held) {
  document.getElementById("spikes").textContent = totals.spike === 1 ? "spike" : "spikes";
  for (const node of document.querySelectorAll("[data-total]")) {
    node.textContent = totals[node.dataset.total].toLocaleString();
  }
  if (!held) reconcile(feed, items, (item) => item.alert_id, card);
  feed.classList.toggle("flooded", sampled);
  if (paused || held) say("Paused", "");
  else say(sampled ? "Live, showing a sample" : "Live", "live");
}

function showBrands(overview, held) {
  if (!held) reconcile(brands, overview.charts, (chart) => JSON.stringify(chart), (chart) => brandCard(chart, choose));
  reconcile(names, overview.names, String, (name) => html("option", { value: name }));
}

const views = [poll("api/feed", 500, feed, showFeed), poll("api/brands", 2000, brands, showBrands)];

// The address keeps the filters for a reload or a link, and loses the token.
function applyFilters() {
  history.replaceState(null, "", query() ? `?${query()}` : location.pathname);
  for (const refresh of views) refresh();
}

function choose(brand) {
  filters.brand.value = filters.brand.value === brand ? "" : brand;
  applyFilters();
}

filters.oninput = applyFilters;
filters.onsubmit = (event) => event.preventDefault();

pause.onclick = () => {
  paused = !paused;
  pause.textContent = paused ? "Resume" : "Pause";
  if (paused) say("Paused", "");
  else applyFilters();
};

async function score() {
  const text = trial.text.value;
  let shown;
  try {
    const options = { method: "POST", body: JSON.stringify({ text: text.toWellFormed?.() ?? text }) };
    shown = text ? verdictCard(text, await ask("api/try", options)) : "";
  } catch (error) {
    shown = error.message;
  }
  if (text === trial.text.value) verdict.replaceChildren(shown);
}

let typing;
trial.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(score, 300);
};
trial.onsubmit = (event) => {
  event.preventDefault();
  score();
};

const address = new URLSearchParams(location.search);
for (const name of ["brand", "label"]) filters[name].value = address.get(name) ?? "";
applyFilters();
