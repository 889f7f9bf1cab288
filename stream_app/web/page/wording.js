// Labels, numbers and times, in words.

export const LABELS = {
  very_negative: "▼ Very negative",
  very_positive: "▲ Very positive",
  neither: "Neither extreme",
  unscored: "Not scored",
};

export const spoken = (name) => name.replace("_", " ");
export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const plural = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const counted = ({ alerts, or_more }) => alerts.toLocaleString() + (or_more ? "+" : "");
export const seconds = (iso) => Date.parse(iso) / 1000;

const formatter = (options) => {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (time) => (isNaN(new Date(1000 * time)) ? "" : format.format(1000 * time));
};
export const when = formatter({ dateStyle: "medium", timeStyle: "short" });
export const utcDay = formatter({ dateStyle: "medium", timeZone: "UTC" });

export function language(code) {
  try {
    return new Intl.DisplayNames("en", { type: "language" }).of(code);
  } catch {
    return code; // a model's own name for one
  }
}

export const spikeName = (spike) => (spike.label === "very_positive" ? "▲ Spike of praise" : "▼ Spike of complaints");

export const rise = (spike) =>
  `${spike.extreme} of ${spike.reviews} reviews were ` +
  `${spike.theme ? `complaints about ${spike.theme}` : spoken(spike.label)}: ` +
  `${percent(spike.share)}, where ${percent(spike.usual_share)} is usual.`;
