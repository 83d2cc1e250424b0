// An exercise's page: its panes and its buttons.

import { Engine } from "./engine.js";
import { keepOffline, oneVersion } from "./offline.js";
import { TONES, drawSteps, keepStates, statesOf, tally } from "./progress.js";
import { ROOT } from "./storage.js";
import * as terminal from "./terminal.js";
import { dismiss, facts, language, notify, say } from "./words.js";
import { Work } from "./work.js";

const byId = (id) => document.getElementById(id);
const isWide = matchMedia("(min-width: 56rem)"); // As in site.css.
const work = new Work(byId("editor"), () => { byId("stale").hidden = [undefined, work.editor.code].includes(checked); });
const started = oneVersion().then(() => new Engine(ROOT.href, facts.name));
let checked; // The code that the results are about.
let task = null; // The run or the check under way.
let isLoading = true;

const tell = (key, values) => say(byId("state"), key, values);
const fail = (error) => notify("no_python", { values: { error: error.message } });

function show(pane) {
  if (pane === "code" && isWide.matches) return; // It is always there.
  document.body.dataset.pane = pane;
  for (const tab of document.querySelectorAll("[data-show]")) tab.setAttribute("aria-pressed", tab.dataset.show === pane);
}

function drawStates(states) {
  drawSteps(document.querySelector(".steps"), states);
  for (const button of document.querySelectorAll(".answer[data-question]")) {
    const [badge, state] = [button.querySelector(".status"), states[facts.questions.indexOf(button.dataset.question)]];
    badge.hidden = !TONES[state];
    if (TONES[state]) say(badge, state).className = `status ${TONES[state]}`;
  }
}

async function stop() {
  const stopped = task;
  if (!stopped) return;
  stopped.isStopped = true;
  (await started).stop();
  await stopped.done;
}

/** One thing at a time: a new run or check stops the last. */
async function perform(label, action, onEnd = () => {}) {
  while (task) await stop();
  const own = (task = { label });
  dismiss("no_python");
  byId("stop").ariaDisabled = "false";
  tell(isLoading ? "loading" : label);
  own.done = started
    .then((engine) => (own.isStopped ? tell("stopped") : action(engine)))
    .catch((error) => {
      tell("stopped");
      if (error.name !== "Stopped") fail(error);
    })
    .finally(() => {
      task = null;
      byId("stop").ariaDisabled = "true";
      onEnd(byId("state").dataset.say);
    });
}

const run = () => perform("running", async (engine) => {
  show("code");
  terminal.begin();
  const onInput = async (prompt) => {
    tell("asking");
    return terminal.ask(prompt).finally(() => tell("running"));
  };
  await engine.run(work.editor.code, { language: language(), onOutput: terminal.print, onInput });
  tell("ended");
}, terminal.end);

const check = () => perform("checking", async (engine) => {
  const { code } = work.editor;
  const { questions, html } = await engine.check(code, language());
  const found = Object.fromEntries(questions.map(({ name, state }) => [name, state]));
  const states = facts.questions.map((name) => found[name]);
  keepStates(facts, found);
  drawStates(states);
  const count = tally(states);
  tell(count.passed === count.total ? "finished" : "progress", count);
  checked = code;
  byId("stale").hidden = code === work.editor.code;
  byId("feedback").innerHTML = html;
  show("results");
  byId("results").scrollTop = 0;
  if (!isWide.matches) byId("results").focus();
});

function goToAnswer({ question, written }) {
  const name = (question ?? written).replace(/[^\p{L}\p{N}_]/gu, ".");
  show("code");
  work.editor.goTo(new RegExp(question ? `^(?:(?:def|class) +${name} *[(:]|${name} *[:=])` : `^#.*\\(${name}\\) *:`, "gmu"));
}

const buttons = {
  run,
  check,
  stop,
  download: () => work.download(),
  open: () => byId("file").click(),
  reset: () => work.reset(),
  "close-console": async () => {
    await stop();
    terminal.close();
    byId("run").focus();
  },
};
for (const [id, action] of Object.entries(buttons)) byId(id).onclick = action;
for (const tab of document.querySelectorAll("[data-show]")) tab.onclick = () => show(tab.dataset.show);
for (const button of document.querySelectorAll(".answer")) button.onclick = () => goToAnswer(button.dataset);
byId("file").onchange = async ({ target }) => {
  if (target.files.length) await work.open(target.files[0]);
  target.value = "";
};
addEventListener("keydown", (event) => {
  const action = { Enter: event.shiftKey ? check : run, s: buttons.download }[event.key];
  if (!action || !(event.ctrlKey || event.metaKey) || event.altKey) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}, true);
addEventListener("translated", () => checked === work.editor.code && !task && document.body.dataset.pane === "results" && check());
isWide.onchange = () => isWide.matches && document.body.dataset.pane === "code" && show("statement");
work.editor.useKeys(byId("symbols"));

drawStates(statesOf(facts));
byId("stop").ariaDisabled = "true";
tell("loading");
started
  .then((engine) => engine.ready)
  .then(() => tell(task?.label ?? "ready"), (error) => { tell("stopped"); fail(error); })
  .then(() => { isLoading = false; })
  .then(keepOffline); // Only now, or both would fetch Python.
