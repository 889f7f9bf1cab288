// The box in which to try a text.

import { tags } from "./cards.js";
import { byId, highlighted, html } from "./dom.js";
import { post } from "./server.js";
import { LABELS, percent } from "./wording.js";

const REASONS = {
  empty: "There is no text.",
  too_long: "The text is too long.",
  other_language: "The model was not trained on this language.",
  no_known_words: "The model knows none of these words.",
};
const [form, result] = ["trial", "result"].map(byId);
let typing;

export const show = () => form.text.focus();

async function score() {
  const text = form.text.value;
  let shown = "Type or paste a review first.";
  try {
    if (text.trim()) shown = outcome((await post("api/score", { reviews: [{ text }], explain: true })).results[0]);
  } catch (error) {
    shown = error.message;
  }
  if (text === form.text.value) result.replaceChildren(shown);
}

function outcome({ text, label, reason, evidence, urgent, themes, p_very_negative, p_very_positive }) {
  const chances = `${percent(p_very_negative)} very negative, ${percent(p_very_positive)} very positive`;
  return html(
    "div",
    { class: label },
    html("p", { class: "top" }, html("span", { class: "label" }, LABELS[label]), html("span", { class: "faint" }, REASONS[reason] ?? chances), ...tags(urgent, themes)),
    !reason && html("p", { class: "text", dir: "auto" }, ...highlighted(text, evidence ?? [])),
  );
}

form.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(score, 300);
};
form.onsubmit = (event) => {
  event.preventDefault();
  score();
};
