// Requests to the worker. Each has a time limit, as a frozen worker still accepts connections.

async function request(path, options, seconds) {
  let response, body;
  try {
    response = await fetch(path, { ...options, signal: AbortSignal.timeout(1000 * seconds) });
    body = await response.text();
  } catch {
    throw new Error("The worker does not answer.");
  }
  if (!response.ok) throw new Error(body);
  return JSON.parse(body);
}

export function get(path, query = {}, seconds = 35) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  return request(`${path}?${new URLSearchParams(given)}`, {}, seconds);
}

const wellFormed = (_, value) => value?.toWellFormed?.() ?? value;

export const post = (path, body) => request(path, { method: "POST", body: JSON.stringify(body, wellFormed) }, 35);
