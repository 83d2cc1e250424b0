// The console: what a run prints, and the line that it asks for.

import { say } from "./words.js";

const MOST_CHARACTERS = 30_000; // A loop may print without end.
const [pane, output, form, line] = ["console", "output", "ask", "line"].map((id) => document.getElementById(id));
let pieces = [];
let length = 0;
let isDrawn = true;

function draw() {
  if (isDrawn) return;
  isDrawn = true;
  output.replaceChildren(...pieces.map(({ text, kind }) => Object.assign(document.createElement("span"), { textContent: text, className: kind })));
  output.scrollTop = output.scrollHeight;
}

export function print(text, kind) {
  if (pieces.at(-1)?.kind === kind) pieces.at(-1).text += text;
  else pieces.push({ text, kind });
  length += text.length;
  while (length > MOST_CHARACTERS) {
    const cut = Math.min(length - MOST_CHARACTERS, pieces[0].text.length);
    length -= cut;
    if (!(pieces[0].text = pieces[0].text.slice(cut))) pieces.shift();
  }
  if (isDrawn) setTimeout(draw, 50);
  isDrawn = false;
}

export function begin() {
  [pieces, length, pane.hidden] = [[], 0, false];
  output.replaceChildren();
}

export function ask(prompt) {
  print(prompt, "stdout");
  pane.hidden = form.hidden = false;
  draw();
  line.value = "";
  line.focus();
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      if (!resolve) return;
      print(`${line.value}\n`, "typed");
      resolve(line.value);
      [resolve, line.value] = [null, ""];
    };
  });
}

export function end(key) {
  const hadFocus = form.contains(document.activeElement);
  form.hidden = true;
  draw();
  output.append(say(document.createElement("small"), key === "ended" && !length ? "nothing_printed" : key));
  output.scrollTop = output.scrollHeight;
  if (hadFocus) output.focus();
}

export function close() {
  pane.hidden = true;
}
