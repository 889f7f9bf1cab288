// Each brand's shares over time, all on the same scales: very positive above the line, very
// negative below it.

import { address, bind, link } from "./address.js";
import { brandLink } from "./cards.js";
import { byId, html, reconcile, setText, svg } from "./dom.js";
import { get } from "./server.js";
import { isPaused, reportFailure } from "./status.js";
import { percent, plural, rise, seconds, spikeName, utcDay, when } from "./wording.js";

const [STEP, DAY, WIDTH, HALF] = [24, 86_400, 300, 48];
const fill = bind(byId("choice"));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
let most = STEP;

export function show() {
  fill();
  most = STEP;
  return load();
}

export async function refresh() {
  if (!isPaused() && !document.querySelector("#trends:focus-within, #trends [open]")) await load();
}

async function load() {
  const asked = location.search;
  const { name, days, order } = address();
  const { start, period_days, brands, quiet, shown } = await get("inbox/trends", { name, days, order, most });
  if (asked !== location.search) return;
  const axis = { start, length: period_days * DAY };
  reconcile(byId("trends"), shown, (trend) => JSON.stringify([axis, trend]), (trend) => brandCard(trend, axis));
  const each = `Each bar is a share of the reviews of ${period_days === 1 ? "a day" : `${period_days} days`}, in UTC.`;
  const others = quiet ? `, and ${quiet.toLocaleString()} with no review in this span` : "";
  setText(byId("shown"), `${shown.length.toLocaleString()} of ${plural(brands, "brand")}${others}. ${each}`);
  byId("more-brands").hidden = shown.length === brands;
}

function brandCard({ brand, periods, spikes }, axis) {
  const [negative, positive, neither] = [0, 1, 2].map((label) => sum(periods.map((counts) => counts[label])));
  const total = negative + positive + neither;
  const spikeLink = (spike) =>
    html(
      "li",
      { class: spike.label },
      html("a", { class: "label", href: link({ alert: spike.alert_id }, {}) }, spikeName(spike)),
      ` from ${when(seconds(spike.started))}. ${rise(spike)}`,
    );
  return html(
    "li",
    { class: "card" },
    html(
      "div",
      { class: "top" },
      brandLink(brand),
      html("span", { class: "faint grow" }, plural(total, "review")),
      html("span", { class: "label very_positive", title: "Very positive" }, `▲ ${percent(positive / total)}`),
      html("span", { class: "label very_negative", title: "Very negative" }, `▼ ${percent(negative / total)}`),
    ),
    html(
      "div",
      { class: "chart" },
      html("p", { class: "scale" }, ...["▲ 100%", "0", "▼ 100%"].map((tick) => html("span", {}, tick))),
      plot(periods, spikes, axis),
      html("p", { class: "axis" }, ...[0, periods.length * axis.length - 1].map((at) => html("span", {}, utcDay(axis.start + at)))),
    ),
    spikes.length && html("ul", { class: "spikes" }, ...spikes.slice(0, 2).map(spikeLink)),
    html(
      "details",
      {},
      html("summary", {}, spikes.length > 2 ? `Values, and ${plural(spikes.length - 2, "earlier spike")}` : "Values"),
      values(periods, axis),
      spikes.length > 2 && html("ul", { class: "spikes" }, ...spikes.slice(2).map(spikeLink)),
    ),
  );
}

function plot(periods, spikes, { start, length }) {
  const width = WIDTH / periods.length;
  const bars = periods.flatMap((counts, number) => {
    const [negative, positive] = counts.map((count) => count / (sum(counts) || 1));
    const place = { x: (number + 0.12) * width, width: 0.76 * width };
    return [
      svg("rect", { ...place, class: "very_positive", y: HALF * (1 - positive), height: HALF * positive }),
      svg("rect", { ...place, class: "very_negative", y: HALF, height: HALF * negative }),
    ];
  });
  const period = (time) => Math.max(Math.floor((seconds(time) - start) / length), 0);
  const bands = spikes.map(({ label, started, detected }) =>
    svg("rect", {
      class: `band ${label}`,
      x: width * period(started),
      width: width * (period(detected) + 1 - period(started)),
      y: label === "very_positive" ? 0 : HALF,
      height: HALF,
    }),
  );
  const grid = [0, 1, 2, 3, 4].map((n) => svg("line", { x1: 0, x2: WIDTH, y1: (n * HALF) / 2, y2: (n * HALF) / 2 }));
  const label = `Shares over time, with ${plural(spikes.length, "spike")} marked`;
  return svg("svg", { viewBox: `0 0 ${WIDTH} ${2 * HALF}`, preserveAspectRatio: "none", role: "img", "aria-label": label }, ...grid, ...bars, ...bands);
}

function values(periods, { start, length }) {
  const row = (cell, ...texts) => html("tr", {}, ...texts.map((text) => html(cell, {}, text)));
  const rows = periods.map((counts, number) => {
    const total = sum(counts);
    const share = (count) => `${count.toLocaleString()} (${percent(count / total)})`;
    return total && row("td", utcDay(start + number * length), total.toLocaleString(), share(counts[1]), share(counts[0]));
  });
  return html("table", {}, html("thead", {}, row("th", "From", "Reviews", "Very positive", "Very negative")), html("tbody", {}, ...rows));
}

byId("more-brands").onclick = () => {
  most += 2 * STEP;
  load().catch(reportFailure);
};
