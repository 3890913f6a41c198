async function answerTo(form) {
  const body = form.querySelector("textarea")?.value;
  const headers = { "Content-Type": "application/json" };
  try {
    const reply = await fetch(form.action, { method: form.method, headers, body });
    return `${reply.status} ${reply.statusText}\n${JSON.stringify(await reply.json(), null, 2)}`;
  } catch {
    return "KI2TE did not answer. Is it still running?";
  }
}

for (const form of document.querySelectorAll(".operation form")) {
  form.hidden = false;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const shown = document.createElement("pre");
    shown.tabIndex = 0;
    shown.textContent = "Waiting…";
    form.querySelector("output").replaceChildren(shown);
    shown.textContent = await answerTo(form);
  });
}
