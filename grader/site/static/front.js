// The front page: where the pupil stands in each exercise.

import { keepOffline, oneVersion } from "./offline.js";
import { drawSteps, statesOf, tally } from "./progress.js";
import { onChange, read } from "./storage.js";
import { facts, say } from "./words.js";

function draw() {
  const cards = document.querySelectorAll(".cards a");
  const finished = facts.exercises.filter((exercise, index) => {
    const [card, states] = [cards[index], statesOf(exercise)];
    const count = tally(states);
    const isFinished = count.passed === count.total;
    const unchecked = read(`work ${exercise.name}`)?.code ? "started" : "not_started";
    say(card.querySelector(".progress"), isFinished ? "finished" : states.some(Boolean) ? "progress" : unchecked, count);
    drawSteps(card.querySelector(".steps"), states);
    card.classList.toggle("full", isFinished);
    return isFinished;
  });
  say(document.getElementById("overall"), "overall", { passed: finished.length, total: cards.length });
  document.title = document.querySelector("h1").textContent;
}

draw();
onChange(draw);
addEventListener("translated", draw);
oneVersion().then(keepOffline).then((isKept) => { document.getElementById("offline").hidden = !isKept; });
