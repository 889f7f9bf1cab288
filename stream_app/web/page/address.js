// The address holds the view and its filters, so links, reloads and Back all work.

export const address = () => Object.fromEntries(new URLSearchParams(location.search));

// The address with these changes. Null removes one.
export function link(changes, from = address()) {
  const kept = Object.entries({ ...from, ...changes }).filter(([, value]) => value != null);
  return `?${new URLSearchParams(kept)}`;
}

// Steps with the same `run`, such as the letters of one search, are one step for Back.
export function go(href, run = null) {
  const url = href === "?" ? location.pathname : href;
  if (href === link({})) return void dispatchEvent(new Event("popstate"));
  history[run && history.state === run ? "replaceState" : "pushState"](run, "", url);
  dispatchEvent(new Event("popstate"));
}

// Keeps a form's fields and the address the same.
export function bind(form) {
  const apply = ({ name, value }, run) => {
    if (value !== (address()[name] ?? "")) go(link({ [name]: value || null }), run);
  };
  let typing;
  for (const field of form.elements) {
    const run = field.tagName === "SELECT" || field.list ? null : field.name;
    field.onchange = () => field.checkValidity() && apply(field, run);
    if (field.type !== "search") continue;
    field.oninput = () => {
      clearTimeout(typing);
      typing = setTimeout(apply, 300, field, run);
    };
  }
  form.onsubmit = (event) => event.preventDefault();
  return () => {
    for (const field of form.elements) {
      const value = address()[field.name] ?? "";
      if (field.value !== value) field.value = value;
    }
  };
}

addEventListener("click", (event) => {
  const href = event.target.closest("a[href^='?']")?.getAttribute("href");
  if (!href || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(href);
});

if ("token" in address()) history.replaceState(null, "", link({ token: null }));
