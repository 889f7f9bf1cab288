// Asks the worker, again and again, how current and complete the inbox is, and says so.

import { byId, setText } from "./dom.js";
import { get } from "./server.js";
import { plural, when } from "./wording.js";

const EVERY = 1000; // milliseconds
const LIMIT = 5; // seconds without an answer, after which the page is not live
const pause = byId("pause");
let latest, failure, visit, wake;
let paused = false;
let hurried = false;

export const status = () => latest;
export const isPaused = () => paused;

// The newest alert that this browser had seen before this visit, or null at the first.
export const lastVisit = () => visit;

export function pollNow() {
  hurried = true;
  wake?.();
}

export function reportFailure(error) {
  failure = error.message;
  render();
}

// Calls `onChange` whenever the inbox has changed, and again after a failure.
export async function watch(onChange) {
  let mark, version;
  for (;;) {
    hurried = false;
    try {
      if (!document.hidden || !latest) {
        latest = await get("inbox/status", { after_mark: mark }, LIMIT);
        mark = latest.marks.at(-1)?.id ?? latest.last_mark;
        remember();
        render();
        const now = JSON.stringify([latest.created, latest.last_id, mark, latest.behind > 0, latest.stale, paused]);
        if (now !== version || failure) await onChange(latest);
        [version, failure] = [now, null];
        render();
      }
    } catch (error) {
      reportFailure(error);
    }
    if (!hurried) await new Promise((resolve) => setTimeout((wake = resolve), EVERY));
  }
}

function remember() {
  const key = `seen ${latest.created}`;
  if (visit === undefined) {
    visit = JSON.parse(sessionStorage[key] ?? localStorage[key] ?? "null");
    if (visit !== null) sessionStorage[key] = visit;
  }
  localStorage[key] = latest.last_id;
}

function render() {
  const [text, kind, problem] = state();
  setText(byId("status"), text);
  byId("status").className = kind;
  setText(byId("problem"), problem ?? "");
  if (!latest) return;
  const { temporary, alerts_since, counts_since, days } = latest;
  document.body.classList.toggle("read-only", temporary);
  const why = temporary ? "are on Kafka's topics, or have expired there" : "had expired in Kafka before they were stored";
  const coverage = [
    alerts_since ? `Complete for alerts raised since ${when(alerts_since)}. Some earlier ones ${why}.` : temporary && "This covers every alert on Kafka's topics.",
    days && `Alerts leave after ${plural(days, "day")}.`,
    temporary && "Set database to keep them, and to mark them as handled.",
  ];
  setText(byId("coverage"), coverage.filter(Boolean).join(" "));
  for (const node of document.querySelectorAll(".counts-coverage")) {
    setText(node, counts_since ? `The counts are complete for reviews scored since ${when(counts_since)}. Some earlier ones are left out.` : "");
  }
}

function state() {
  if (failure) return ["Not live", "down", failure];
  if (!latest) return ["Connecting", ""];
  const { problem, stale, heard, behind, temporary } = latest;
  if (problem) return ["Not live", "down", problem];
  if (stale && heard && !temporary) return ["Not live", "down", `No worker has updated the inbox since ${when(heard)}.`];
  if (paused) return ["Paused", ""];
  if (stale) return ["Catching up", "behind"];
  return behind > 100 ? [`${behind.toLocaleString()} behind`, "behind"] : ["Live", "live"];
}

pause.onclick = () => {
  paused = !paused;
  pause.textContent = paused ? "Resume" : "Pause";
  render();
  pollNow();
};
document.onvisibilitychange = pollNow;
