// Choosing the line that the next comment goes on, and showing the comments that are on one.

function lines() {
  const found = [];
  for (const list of document.querySelectorAll(".answer .code ol")) {
    let line = 0;
    for (const item of list.querySelectorAll("li:not(.gap)")) {
      line = Number(item.getAttribute("value") ?? line + 1);
      found.push({ item, line, cell: list.dataset.cell ?? "" });
    }
  }
  return found;
}

const chosen = () => lines().find(({ item }) => item.matches(".chosen"));

function choose(next) {
  const previous = chosen();
  previous?.item.classList.remove("chosen");
  const hint = document.getElementById("pin");
  const isNew = next && next.item !== previous?.item;
  hint.textContent = isNew ? hint.dataset.chosen.replace("#", next.line) : hint.dataset.none;
  hint.classList.toggle("pinning", Boolean(isNew));
  if (!isNew) return;
  next.item.classList.add("chosen");
  next.item.scrollIntoView({ block: "nearest" });
}

export function moveLine(step) {
  const shown = lines().filter(({ item }) => !item.closest("details:not([open])") && item.textContent.trim());
  const index = shown.findIndex(({ item }) => item.matches(".chosen"));
  if (shown.length) choose(index < 0 ? shown.at(step > 0 ? 0 : -1) : shown[index + step]);
  return shown.length > 0;
}

export function addChosenLine(data) {
  const { line, cell } = chosen() ?? {};
  if (!line) return;
  data.set("line", line);
  data.set("cell", cell);
}

function showPins() {
  const all = lines();
  for (const [cell, line, text] of JSON.parse(document.querySelector("[data-pins]")?.dataset.pins ?? "[]")) {
    for (const { item } of all.filter((each) => each.cell === cell && each.line === line)) {
      item.append(Object.assign(document.createElement("span"), { className: "pinned", textContent: text }));
    }
  }
}

document.addEventListener("click", ({ target }) => {
  const item = target.closest(".answer .code li");
  if (item && getSelection().isCollapsed) choose(lines().find((each) => each.item === item));
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && chosen() && choose());
document.addEventListener("swapped", showPins);
showPins();
