// The Web Worker. Each request gets some news, then one `result` or one `error`.
import { pyodideLoader } from "./engine-files.js";
import { now } from "./engine-guest.js";
import { Pythons } from "./engine-pythons.js";
import { Run } from "./engine-run.js";

const HEARTBEAT = 250; // Milliseconds.
let pythons, exercise, run;
let lastNews = 0;

function onTurn(turn) {
  if (turn === undefined && now() < lastNews + HEARTBEAT) return;
  lastNews = now();
  postMessage({ turn });
}

const requests = {
  open(root, name, language) {
    exercise = name;
    const [pyodide, engine] = [`${root}pyodide/`, `${root}engine/`];
    pythons ??= new Pythons(engine, pyodideLoader(pyodide, `${engine}stdlib.zip`), onTurn);
    return pythons.open(name, language);
  },
  check: (code, language, stuck) => pythons.check(code, language, stuck),
  run(code) {
    run = new Run(pythons.guest, exercise, code, (...output) => postMessage({ output }));
    return run.goOn();
  },
  type: (line) => run.goOn(line),
};

self.onmessage = async ({ data: [request, ...args] }) => {
  try {
    postMessage({ result: await requests[request](...args) });
  } catch (error) {
    postMessage({ error: error.message ?? String(error) });
  }
};
