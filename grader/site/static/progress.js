// Each question's state at the last check.

import { read, write } from "./storage.js";

export const TONES = { passed: "full", failed: "none", waiting: "some", undecided: "some" };

/** In the order of the questions. A check of an earlier edition of the exercise says nothing. */
export function statesOf({ name, edition, questions }) {
  const kept = read(`progress ${name}`);
  return questions.map((question) => (kept?.edition === edition ? kept.states?.[question] : undefined));
}

export function keepStates({ name, edition }, states) {
  write(`progress ${name}`, { edition, states });
}

export function drawSteps(element, states) {
  states.forEach((state, index) => { element.children[index].className = TONES[state] ?? ""; });
}

export const tally = (states) => ({ passed: states.filter((state) => state === "passed").length, total: states.length });
