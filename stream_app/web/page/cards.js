// An alert, a spike and a verdict, as the page shows them.

import { LABELS, highlighted, html, percent, when } from "./dom.js";

const REASONS = {
  empty: "There is no text.",
  too_long: "The text is too long.",
  other_language: "The model was not trained on this language.",
  no_known_words: "The model knows none of these words.",
};

export const brandName = (brand) => html("bdi", { class: "brand" }, brand || "No brand");

const badge = (text) => html("span", { class: "badge" }, text);

const top = (label, brand, time) =>
  html("div", { class: "top" }, badge(label), brandName(brand), html("time", {}, when(time)));

export const phrases = (spike) =>
  html("p", { class: "phrases" }, ...spike.phrases.map(({ text }) => html("mark", {}, text)));

export const rise = (spike) =>
  `${spike.extreme} of ${spike.reviews} reviews were ${spike.label.replace("_", " ")}: ` +
  `${percent(spike.share)}, where ${percent(spike.usual_share)} is usual.`;

export const card = (item) => (item.review ? alertCard(item) : spikeCard(item));

function alertCard({ label, probability, review, evidence, source, rating_contradicts, truncated }) {
  const stars = Math.round(review.rating);
  const notes = [
    review.rating &&
      html("span", { class: "stars", role: "img", "aria-label": `${review.rating} of 5 stars` }, "★".repeat(stars).padEnd(5, "☆")),
    rating_contradicts && html("span", { class: "warning" }, "The stars contradict the text"),
    /^https?:\/\//i.test(review.url) &&
      html("a", { href: review.url, target: "_blank", rel: "noopener noreferrer" }, "Open the review"),
  ].filter(Boolean);
  return html(
    "li",
    { class: `card ${label}` },
    top(`${LABELS[label]} ${percent(probability)}`, review.brand, review.time ?? source.timestamp),
    review.title && html("h3", { dir: "auto" }, ...highlighted(review.title, evidence, "title")),
    html("p", { class: "text", dir: "auto" }, ...highlighted(review.text, evidence), truncated && " …"),
    notes.length && html("p", { class: "notes" }, ...notes),
  );
}

function spikeCard(spike) {
  return html(
    "li",
    { class: `card spike ${spike.label}` },
    top("Spike", spike.brand, spike.detected),
    html("h3", {}, rise(spike)),
    phrases(spike),
    ...spike.examples.map((review) => html("blockquote", { dir: "auto" }, review.text || review.title)),
    spike.near_copy_share &&
      html("p", { class: "notes warning" }, `${percent(spike.near_copy_share)} are near-copies of one another`),
  );
}

export function verdictCard(text, verdict) {
  const { label, reason, evidence } = verdict;
  const chances = () =>
    `${percent(verdict.very_negative)} very negative, ${percent(verdict.very_positive)} very positive`;
  const shown = label === "neither" ? [] : evidence;
  return html(
    "div",
    { class: label },
    html("div", { class: "top" }, badge(LABELS[label]), html("small", {}, reason ? REASONS[reason] : chances())),
    !reason && html("p", { class: "text", dir: "auto" }, ...highlighted(text, shown)),
  );
}
