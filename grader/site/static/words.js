// The page's facts, its words in the pupil's language, and its notices.

import { read, write } from "./storage.js";

export const facts = JSON.parse(document.getElementById("facts").textContent);
export const language = () => document.documentElement.lang;

function fill(element) {
  const { say: text, name, values = "{}" } = element.dataset;
  const words = facts.words[language()];
  if (text) element.textContent = words[text].replace(/\{(\w+)\}/g, (_, key) => JSON.parse(values)[key]);
  if (name) for (const attribute of ["title", "aria-label"]) element.setAttribute(attribute, words[name]);
}

/** The element follows later changes of language. */
export function say(element, key, values = {}) {
  Object.assign(element.dataset, { say: key, values: JSON.stringify(values) });
  fill(element);
  return element;
}

export function dismiss(key) {
  document.getElementById(`notice-${key}`)?.remove();
}

export function notify(key, { values, action, onAction, onClose } = {}) {
  dismiss(key);
  const notice = Object.assign(document.createElement("p"), { id: `notice-${key}`, className: "notice" });
  const button = (label, onclick) => say(Object.assign(document.createElement("button"), { onclick }), label);
  notice.append(say(document.createElement("span"), key, values));
  if (action) notice.append(button(action, onAction));
  notice.append(button("close", () => { notice.remove(); onClose?.(); }));
  document.getElementById("notices").append(notice);
}

function speak(chosen) {
  if (!Object.hasOwn(facts.words, chosen)) return;
  document.documentElement.lang = chosen;
  document.querySelectorAll("[data-say], [data-name][aria-label]").forEach(fill);
  dispatchEvent(new Event("translated"));
}

speak(read("language"));
document.getElementById("language").onclick = () => {
  speak(Object.keys(facts.words).find((other) => other !== language()));
  write("language", language());
};
