// *Run*. Without SharedArrayBuffer or JSPI, Python cannot wait for the keyboard. So a script that
// asks for a line is ended, and once that is typed, run again in silence up to there: with the
// same lines, the same clock and the same chance.
import { now } from "./engine-guest.js";
import { ARCHIVE } from "./engine-pythons.js";

const [MEMORY, DISK] = [512 << 20, 64 << 20];
const FLUSH = 50; // Milliseconds.
const AT_ONCE = 200; // Writes that are shown without waiting, as a step of Python's may never end.
const MOST_PER_FLUSH = 100_000; // Characters. Of more, the last are kept.
const MOST_READINGS = 1_000_000;
const TOO_DEEP = "RecursionError: maximum recursion depth exceeded\n";

export class Run {
  #guest;
  #request;
  #show;
  #typed = [];
  #readings = { clock: [], date: [], noise: [] };
  #pending = [];
  #writes = 0;
  #flushed = 0;

  constructor(guest, name, code, show) {
    [this.#guest, this.#show] = [guest, show];
    this.#request = JSON.stringify([`${name}.py`, code, ARCHIVE]);
  }

  // Gives the prompt at which it stopped, or null at the end.
  goOn(line) {
    if (line !== undefined) this.#typed.push(line);
    const typed = [...this.#typed];
    let prompt = null;
    this.#writes = 0;
    const hear = (frame) => {
      const [kind, value, stream] = JSON.parse(frame);
      if (kind === "input") {
        if (typed.length) return JSON.stringify(typed.shift());
        prompt = value;
        return undefined;
      }
      if (typed.length) return "";
      if (kind === "print") this.#print(value, stream);
      else this.#sleep(value);
      return "";
    };
    const goesOn = () => {
      if (now() > this.#flushed + FLUSH) this.#flush();
      return true;
    };
    this.#guest.reset(MEMORY, DISK);
    const ending = this.#repeatably(() => this.#guest.enter("run", this.#request, hear, goesOn));
    if (ending === "engine") this.#print(TOO_DEEP, "stderr");
    this.#flush();
    return prompt;
  }

  #print(text, stream) {
    const last = this.#pending.at(-1);
    if (last?.stream === stream) last.text += text;
    else this.#pending.push({ text, stream });
    if (++this.#writes < AT_ONCE || now() > this.#flushed + FLUSH) this.#flush();
  }

  #flush() {
    for (const { text, stream } of this.#pending.splice(0).slice(-AT_ONCE)) {
      this.#show(text.length > MOST_PER_FLUSH ? `…${text.slice(-MOST_PER_FLUSH)}` : text, stream);
    }
    this.#flushed = now();
  }

  #sleep(seconds) {
    this.#flush();
    const end = now() + 1000 * seconds;
    while (now() < end);
  }

  #repeatably(call) {
    const again = (readings, read) => {
      let next = 0;
      return (...args) => {
        if (next < readings.length) return readings[next++];
        const value = read(...args);
        if (next < MOST_READINGS) readings[next++] = value;
        return value;
      };
    };
    const { clock, date, noise } = this.#readings;
    const [realDate, fill] = [Date.now, crypto.getRandomValues.bind(crypto)];
    const bytes = again(noise, (view) => fill(view.slice()));
    performance.now = again(clock, now);
    Date.now = again(date, realDate);
    crypto.getRandomValues = (view) => {
      view.set(bytes(view).subarray(0, view.length));
      return view;
    };
    try {
      return call();
    } finally {
      Date.now = realDate;
      delete performance.now;
      delete crypto.getRandomValues;
    }
  }
}
