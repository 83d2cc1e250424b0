// A control names its keys in `data-key`. Keys pressed during a save wait for the next page.
// No letter changes a mark, in case a comment is typed outside its field.
import { moveLine } from "./lines.js";

const early = [];
let turn = Promise.resolve();
let pending = 0;

export function inTurn(work) {
  pending += 1;
  document.body.ariaBusy = "true";
  turn = turn.then(work).finally(() => {
    pending -= 1;
    // After a refusal, the keys that followed were meant for another page.
    if (document.querySelector("#toast.failed")) early.length = 0;
    while (early.length && !pending) replay(early.shift());
    if (!pending) document.body.ariaBusy = null;
  });
}

function press(key) {
  if (key === "ArrowUp" || key === "ArrowDown") return moveLine(key === "ArrowUp" ? -1 : 1);
  const control = document.querySelector(`[data-key~="${CSS.escape(key)}"]`);
  if (control?.matches("input:not([type=checkbox])")) control.focus();
  else control?.click();
  return Boolean(control);
}

function replay({ key, typed }) {
  const field = document.activeElement;
  if (!field.matches("input:not([type=checkbox])")) press(key);
  else if (key === "Enter") field.form.requestSubmit(field.form.querySelector("button"));
  else if (key === "Tab") field.nextElementSibling?.focus();
  else if (key === "Backspace") field.value = field.value.slice(0, -1);
  else if (typed.length === 1) field.value += typed;
}

document.addEventListener("keydown", (event) => {
  const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
  if (!document.querySelector("main.swaps") || event.altKey) return;
  if ((event.ctrlKey || event.metaKey) && !isUndo) return;
  // On a French keyboard, the digits need Shift: their place counts instead.
  const digit = /^Digit(\d)$/.exec(event.code)?.[1];
  const key = isUndo ? "Undo" : digit ?? (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (event.repeat && !key.startsWith("Arrow") && !isTyping) {
    event.preventDefault(); // A key held down must not mark a whole class as read.
  } else if (pending) {
    event.preventDefault();
    if (!event.repeat) early.push({ key, typed: event.key });
  } else if (isTyping) {
    if (key === "Escape") event.target.blur();
  } else if (!(key === "Enter" && event.target.matches("a, button, summary")) && press(key)) {
    event.preventDefault();
  }
});
