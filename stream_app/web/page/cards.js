// An alert and a spike, as the page shows them.

import { link } from "./address.js";
import { highlighted, html } from "./dom.js";
import { LABELS, capitalised, language, percent, plural, rise, seconds, spikeName, spoken, when } from "./wording.js";

const LONG = 500; // characters, beyond which a review is folded

export const brandLink = (brand) =>
  html("a", { class: "brand", href: link({ brand: brand ?? "" }, {}) }, html("bdi", {}, brand || "No brand"));

export const tags = (urgent = [], themes = []) => [
  ...urgent.map((kind) => html("span", { class: "badge urgent" }, `Urgent: ${kind}`)),
  ...themes.map((theme) => html("span", { class: "tag" }, theme)),
];

const button = (action, text, kind = "") => html("button", { type: "button", "data-do": action, class: kind }, text);

export function card(item, isNew) {
  const { message } = item;
  const { review } = message;
  const brand = review ? review.brand : message.brand;
  const kind = review ? (message.urgent?.length ? "urgent" : "") : "spike";
  const label = review ? `${LABELS[message.label]} ${percent(Math.min(message.probability, 0.99))}` : spikeName(message);
  const name = `${label}, ${brand || "no brand"}`;
  const node = html(
    "li",
    { class: `card ${message.label} ${kind}`, tabindex: -1, "aria-label": name },
    html(
      "div",
      { class: "top" },
      html("label", { class: "check writes" }, html("input", { type: "checkbox", "aria-label": `Select: ${name}` })),
      ...tags(message.urgent),
      html("span", { class: review ? "label" : "badge" }, label),
      brandLink(brand),
      isNew && html("span", { class: "new" }, "New"),
      html("a", { class: "time", href: link({ alert: message.alert_id }, {}) }, when(item.time)),
    ),
    ...(review ? alertBody(item) : spikeBody(message)),
    html("ol", { class: "history" }),
    html(
      "div",
      { class: "bottom" },
      html("p", { class: "facts" }, ...(review ? alertFacts(item) : spikeFacts(message))),
      review && button("erase", "Erase…", "quiet writes"),
      html(
        "p",
        { class: "actions writes" },
        review && button("right", "Right label", "quiet if-open"),
        review && button("wrong", "Wrong label…", "quiet if-open"),
        button("note", "Note…", "quiet if-open"),
        button("handle", "Mark handled", "if-open"),
        button("reopen", "Reopen", "if-handled"),
      ),
    ),
  );
  node.item = item;
  showMarks(node);
  return node;
}

export function showMarks(node) {
  const { open, marks } = node.item;
  node.classList.toggle("handled", !open);
  node.querySelector(".history").replaceChildren(
    ...marks.map(({ action, author, time, verdict, note }) =>
      html(
        "li",
        {},
        html("b", {}, `${capitalised(action)} by `, html("bdi", {}, author)),
        `, ${when(time)}.`,
        verdict && ` The right label is ${spoken(verdict)}.`,
        note && html("q", { dir: "auto" }, note),
      ),
    ),
  );
}

export function unfold(node) {
  const text = node.querySelector(".text");
  const toggle = node.querySelector("[data-do=unfold]");
  if (!toggle) return;
  const whole = !text.classList.toggle("folded");
  toggle.textContent = whole ? "Show less" : "Show the whole review";
  toggle.ariaExpanded = whole;
}

function alertBody({ message: { review, evidence, urgent_sentence, truncated, language } }) {
  const long = review.text.length > LONG || review.text.split("\n").length > 6;
  const said = { dir: "auto", lang: language ?? "" };
  const [spans, tone] = urgent_sentence && !long ? [[urgent_sentence], "sentence"] : [evidence, ""];
  // Some sites make a title of the text's first words.
  const titled = review.title && !(review.title.endsWith("…") && review.text.startsWith(review.title.slice(0, -1)));
  return [
    titled && html("h3", { class: tone, ...said }, ...highlighted(review.title, spans, "title")),
    urgent_sentence && long && html("blockquote", { class: "urgent", ...said }, urgent_sentence.text),
    html("p", { class: `text ${long ? "folded" : tone}`, ...said }, ...highlighted(review.text, spans)),
    long && button("unfold", "Show the whole review", "link"),
    truncated && html("p", { class: "warning" }, "The rest of this review was too long for Kafka."),
  ];
}

function alertFacts({ message, contradicted }) {
  const { rating, url } = message.review;
  const stars = "★".repeat(Math.max(0, Math.min(Math.round(rating), 5))).padEnd(5, "☆");
  return [
    rating && html("span", { role: "img", "aria-label": `${rating} of 5 stars` }, stars),
    contradicted && html("span", { class: "warning" }, "The stars contradict the text"),
    ...tags([], message.themes),
    message.language && message.language !== "en" && html("span", {}, language(message.language)),
    /^https?:\/\//i.test(url) && html("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, "Open the review"),
  ];
}

function spikeBody(spike) {
  return [
    html("h3", {}, rise(spike)),
    html("p", { class: "faint" }, `It began ${when(seconds(spike.started))}.`),
    spike.phrases.length && html("p", { class: "phrases" }, ...spike.phrases.map(({ text }) => html("mark", {}, text))),
    ...spike.examples.map((review) => html("blockquote", { dir: "auto", class: "quote" }, opening(review.text || review.title))),
  ];
}

// A long text's first words.
const opening = (text) => text.replace(/^(.{1,240})\s.{40,}$/su, "$1…");

function spikeFacts(spike) {
  return [
    html("a", { class: "behind", href: link({ alert: spike.alert_id }, {}) }, `Read the ${plural(spike.extreme, "review")} behind it`),
    ...tags([], spike.themes),
    spike.near_copy_share && html("span", { class: "warning" }, `${percent(spike.near_copy_share)} are near-copies`),
  ];
}
