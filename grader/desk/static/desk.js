// Sends the forms, and shows a change as saved only once the server says that it is on the disk.
import { addDropped } from "./drop.js";
import { addChosenLine } from "./lines.js";
import { inTurn } from "./keys.js";

const toast = document.getElementById("toast");
const SAID = "said";

function say(text, kind) {
  toast.className = "";
  toast.textContent = text;
  toast.getBoundingClientRect(); // Starts its animation again.
  toast.className = text ? kind : "";
}

// Pages that are read one after another change in place, so that no key press is lost.
async function visit(address, said = "") {
  if (document.querySelector("main.swaps")) {
    const response = await fetch(address);
    const next = new DOMParser().parseFromString(await response.text(), "text/html");
    if (next.querySelector("main.swaps")) {
      const isElsewhere = response.url !== location.href.split("#")[0];
      document.getElementById("screen").replaceWith(next.getElementById("screen"));
      document.documentElement.lang = next.documentElement.lang;
      if (isElsewhere) {
        history.pushState(null, "", response.url);
        scrollTo(0, 0);
      }
      document.dispatchEvent(new Event("swapped"));
      return say(said, "saved");
    }
  }
  sessionStorage.setItem(SAID, said);
  if (new URL(address, location).pathname === location.pathname) location.reload();
  else location.assign(address);
  return new Promise(() => {}); // Nothing more is to happen on this page.
}

async function send(form, data) {
  const files = [...data.values()].filter((value) => value instanceof File);
  const size = files.reduce((sum, file) => sum + file.size, 0);
  if (size > toast.dataset.bytes || files.length > toast.dataset.files) return say(toast.dataset.tooBig, "failed");
  if (size) say(toast.dataset.sending, "working");
  const response = await fetch(form.getAttribute("action"), { method: "POST", body: data });
  if (response.status === 413) return say(toast.dataset.tooBig, "failed");
  const { go, said, problem, goodbye } = await response.json();
  if (problem) return say(problem, "failed");
  if (!goodbye) return visit(go, said);
  const words = Object.assign(document.createElement("p"), { className: "goodbye", textContent: goodbye });
  document.body.replaceChildren(words);
}

const orOffline = (work) => inTurn(() => work().catch(() => say(toast.dataset.offline, "failed")));

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post") return;
  event.preventDefault();
  const data = new FormData(form, event.submitter);
  data.set("page", document.querySelector("[data-page]").dataset.page);
  addDropped(form, data);
  addChosenLine(data);
  // A second click must not act again, nor on the answer that has taken this one's place.
  orOffline(async () => form.isConnected && send(form, data));
});

document.addEventListener("click", (event) => {
  if (event.target === toast) say("");
  const link = event.target.closest("main.swaps a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  orOffline(() => visit(link.href));
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-go]")) orOffline(() => visit(target.value));
});

addEventListener("popstate", () => document.querySelector("main.swaps") && location.reload());
addEventListener("pageshow", (event) => event.persisted && location.reload());

async function follow(bar) {
  for (;;) {
    const { done, total, notice, over } = await (await fetch(bar.dataset.poll)).json();
    if (over) return location.reload();
    if (done) Object.assign(bar, { max: total, value: done });
    if (done || notice) document.getElementById("progress").textContent = done ? `${done} / ${total}` : notice;
  }
}

const bar = document.querySelector("[data-poll]");
if (bar) follow(bar).catch(() => say(toast.dataset.offline, "failed"));

say(sessionStorage.getItem(SAID) ?? "", "saved");
sessionStorage.removeItem(SAID);
const wanted = decodeURIComponent(location.hash.slice(1));
[...document.querySelectorAll(".question")].find((part) => part.dataset.question === wanted)?.scrollIntoView();
document.documentElement.dataset.ready = "";
