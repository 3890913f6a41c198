import { send } from "./send.js";

const cases = [...document.querySelectorAll(".case")];
const useKeys = document.querySelector("#use-keys");
const decidedHere = [];
let current;
// Keys and clicks take turns, so that a quick typist's second key lands on the next case.
let turn = Promise.resolve();

function inTurn(action) {
  turn = turn.then(action).catch(console.error);
}

function moveTo(next, { scroll = true } = {}) {
  if (!next) return;
  current?.classList.remove("current");
  current = next;
  current.classList.add("current");
  if (!current.contains(document.activeElement)) current.focus({ preventScroll: true });
  if (scroll) current.scrollIntoView({ block: "nearest" });
}

async function decide(card, button) {
  const form = card.querySelector("form");
  const problem = card.querySelector("[role=alert]");
  form.ariaBusy = "true";
  try {
    await send(form.action, { decision: button.value });
  } catch (error) {
    problem.textContent = `Not saved. ${error.message}`;
    problem.hidden = false;
    return;
  } finally {
    form.ariaBusy = "false";
  }
  const isDecided = button.value !== "undo";
  problem.hidden = true;
  card.classList.toggle("decided", isDecided);
  form.querySelector(".undecided").hidden = isDecided;
  form.querySelector(".settled").hidden = !isDecided;
  form.querySelector("b").textContent = button.dataset.said ?? "";
  document.querySelector("#said").textContent = button.dataset.said ?? "Undone.";
  if (isDecided) decidedHere.push(card);
  const next = cases.slice(cases.indexOf(card)).find((each) => !each.matches(".decided")) ?? card;
  // The button that had the focus is hidden now.
  next.focus({ preventScroll: true });
  moveTo(next);
  if (next.matches(".decided")) document.querySelector("[rel=next]")?.focus();
}

function press(key) {
  const lastDecided = decidedHere.findLast((each) => each.matches(".decided"));
  const card = key === "u" && !current.matches(".decided") ? lastDecided : current;
  const button = card?.querySelector(`[aria-keyshortcuts=${key}]`);
  if (button && !button.closest("[hidden]")) return decide(card, button);
}

const moves = {
  j: () => moveTo(cases[cases.indexOf(current) + 1]),
  k: () => moveTo(cases[cases.indexOf(current) - 1]),
  o: () => current.querySelector("details")?.toggleAttribute("open"),
};

if (cases.length) {
  document.querySelector(".keys").hidden = false;
  useKeys.checked = localStorage.useKeys !== "false";
  useKeys.addEventListener("change", () => (localStorage.useKeys = useKeys.checked));
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (!useKeys.checked || event.ctrlKey || event.metaKey || event.altKey) return;
    if (Object.hasOwn(moves, key)) inTurn(moves[key]);
    // A key held down must not decide the whole page.
    else if (/^[crxu]$/.test(key) && !event.repeat) inTurn(() => press(key));
  });
  for (const card of cases) {
    card.addEventListener("focusin", () => moveTo(card, { scroll: false }));
    card.querySelector("form").addEventListener("submit", (event) => {
      event.preventDefault();
      inTurn(() => decide(card, event.submitter));
    });
  }
  moveTo(cases[0], { scroll: false });
}
