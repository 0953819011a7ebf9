/** Calls this app's own API, and throws its error message on failure. */
export async function api<Reply>(path: string, method = "GET", body?: object): Promise<Reply> {
  const json = body && { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const response = await fetch(`/api/${path}`, { method, ...json });
  if (response.ok) return response.json();
  const failure = await response.json().catch(() => null);
  throw new Error(`Request failed. ${failure?.error ?? `The server answered ${response.status}.`}`);
}
