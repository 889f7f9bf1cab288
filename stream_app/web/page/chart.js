// A brand's shares over time: very positive above the line, very negative below it.

import { brandName, phrases, rise } from "./cards.js";
import { html, percent, svg, when } from "./dom.js";

const WIDTH = 300;
const HALF = 32;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export function brandCard(chart, choose) {
  const [negative, positive, neither] = [0, 1, 2].map((code) => sum(chart.periods.map((counts) => counts[code])));
  const total = negative + positive + neither;
  const name = chart.brand ? html("button", { type: "button", class: "link" }, brandName(chart.brand)) : brandName();
  name.onclick = () => choose(chart.brand);
  const [spike] = chart.spikes;
  return html(
    "li",
    { class: "card" },
    html(
      "div",
      { class: "top" },
      name,
      html("small", {}, `${total.toLocaleString()} review${total === 1 ? "" : "s"}`),
      html("span", { class: "share very_positive" }, `▲ ${percent(positive / total)}`),
      html("span", { class: "share very_negative" }, `▼ ${percent(negative / total)}`),
    ),
    plot(chart),
    html("p", { class: "axis" }, html("time", {}, when(1000 * chart.start)), html("time", {}, when(1000 * chart.stop))),
    spike &&
      html(
        "div",
        { class: `latest spike ${spike.label}` },
        html("p", {}, html("span", { class: "badge" }, "Spike"), ` ${rise(spike)}`),
        phrases(spike),
      ),
  );
}

function plot({ start, stop, periods, spikes }) {
  const width = WIDTH / periods.length;
  const bars = periods.map((counts, number) => {
    const total = sum(counts);
    const [negative, positive] = counts.map((count) => count / total);
    const place = { x: (number + 0.12) * width, width: 0.76 * width };
    const from = when(1000 * (start + ((stop - start) * number) / periods.length));
    return (
      total &&
      svg(
        "g",
        {},
        svg("title", {}, `From ${from}: ${counts[0]} very negative and ${counts[1]} very positive of ${total}`),
        svg("rect", { ...place, class: "very_positive", y: HALF * (1 - positive), height: HALF * positive }),
        svg("rect", { ...place, class: "very_negative", y: HALF, height: HALF * negative }),
      )
    );
  });
  const x = (time) => (WIDTH * (Date.parse(time) / 1000 - start)) / (stop - start || 1);
  const marks = spikes
    .filter((spike) => Date.parse(spike.detected) / 1000 >= Math.floor(start))
    .map((spike) => {
      const from = Math.min(Math.max(x(spike.started), 0), WIDTH - 4);
      const band = { class: "band", x: from, width: Math.max(x(spike.detected) - from, 4), y: 0, height: 2 * HALF };
      return svg("rect", band, svg("title", {}, `Spike, ${when(spike.detected)}: ${rise(spike)}`));
    });
  const label = `Shares over time, with ${marks.length} spike${marks.length === 1 ? "" : "s"} marked`;
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${2 * HALF}`, preserveAspectRatio: "none", role: "img", "aria-label": label },
    ...bars,
    svg("line", { x1: 0, x2: WIDTH, y1: HALF, y2: HALF }),
    ...marks,
  );
}
