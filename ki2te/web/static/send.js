// Posts a form's fields without leaving the page. A failure is thrown as a sentence to show.
export async function send(address, fields) {
  let reply;
  try {
    const headers = { Accept: "application/json" };
    reply = await fetch(address, { method: "POST", body: new URLSearchParams(fields), headers });
  } catch {
    throw new Error("KI2TE did not answer. Is it still running?");
  }
  if (reply.ok) return reply;
  const { error } = await reply.json().catch(() => ({}));
  throw new Error(error ?? `KI2TE answered ${reply.status}.`);
}
