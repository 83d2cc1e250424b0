"use strict";
const dialog = document.querySelector("dialog");
const shown = document.getElementById("shown");
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase()
  .replaceAll("œ", "oe").replaceAll("æ", "ae");
const wordsOf = (text) => fold(text).match(/\p{L}+|\d+/gu) ?? [];

// A browser may refuse storage to a file, and the page must work all the same.
function remembered(name, value) {
  try {
    if (value !== undefined) sessionStorage.setItem(name, value);
    return sessionStorage.getItem(name);
  } catch {
    return null;
  }
}

// Names that pupils typed in their code. In small letters, these are Python's or the language's.
const NAMES = new Set(document.body.dataset.names?.split(" "));
const COMMON = /^(max|min|sum|len|abs|all|any|int|in|is|if|or|as|de|du|des|le|la|les|el|un|et)$/;
function wrapNames(root) {
  for (const part of root.querySelectorAll(".code, .facts, .headline, .remark, .written, .mistake summary small")) {
    const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    for (const node of texts.filter((text) => !text.parentElement.closest(".typed-name, .name"))) {
      const pieces = [...node.data.matchAll(/\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{M}]+/gu)];
      for (const { 0: word, index } of pieces.reverse()) {
        if (!NAMES.has(fold(word)) || COMMON.test(word)) continue;
        const name = node.splitText(index);
        name.splitText(word.length);
        const wrapper = Object.assign(document.createElement("span"), { className: "typed-name" });
        name.replaceWith(wrapper);
        wrapper.append(Object.assign(document.createElement("span"), { textContent: word }));
      }
    }
  }
}

function applyHiding() {
  const box = document.getElementById("hide-names");
  box.checked = (remembered("hide-names") ?? String(box.checked)) === "true";
  document.body.classList.toggle("anonymous", box.checked);
  if (box.checked) wrapNames(document.body);
}
document.addEventListener("change", ({ target }) => {
  if (target.id !== "hide-names") return;
  remembered("hide-names", target.checked);
  applyHiding();
});
addEventListener("pageshow", applyHiding);
document.addEventListener("swapped", applyHiding);
applyHiding();

function show(html, projected) {
  shown.innerHTML = html; // Written by the templates, which escaped everyone's text.
  wrapNames(shown);
  dialog.classList.toggle("projected", projected);
  dialog.showModal();
  dialog.scrollTop = 0;
  if (projected) shown.querySelector(".fault")?.scrollIntoView({ block: "nearest" });
}

// A dialog prints as it is scrolled, so its contents are printed from the page, unfolded.
let unfolded = [];
addEventListener("beforeprint", () => {
  const printed = document.getElementById("printed");
  if (dialog?.open) printed.append(shown.cloneNode(true));
  const folded = "details:is(.card, .more, .listing):not([open]), #printed details:not([open])";
  unfolded = [...document.querySelectorAll(folded)];
  for (const part of unfolded) part.open = true;
});
addEventListener("afterprint", () => {
  document.getElementById("printed")?.replaceChildren();
  for (const part of unfolded) part.open = false;
});

function showCopy(number, question) {
  const copy = document.getElementById(`copy-${number}`);
  // At the desk, a copy has a page of its own.
  if (!copy) return location.assign(`copy/${number}#${encodeURIComponent(question ?? "")}`);
  show(copy.textContent, false);
  const sections = [...shown.querySelectorAll(".question")];
  for (const section of sections) section.hidden = !!question && section.dataset.question !== question;
  const listing = shown.querySelector(".listing");
  if (listing) listing.open = !shown.querySelector(".question:not([hidden]) .code");
}

document.addEventListener("click", (event) => {
  const { target } = event;
  const button = target.closest("button");
  if (target === dialog) {
    const box = dialog.getBoundingClientRect();
    if (event.clientX < box.left || event.clientX > box.right) dialog.close();
  } else if (button?.matches(".name")) {
    showCopy(button.dataset.copy, button.dataset.question);
  } else if (button?.matches("td button")) {
    const heading = button.closest("table").rows[0].cells[button.parentElement.cellIndex];
    showCopy(button.closest("tr").dataset.copy, heading.dataset.question);
  } else if (button?.matches(".project")) {
    const mistake = button.closest(".mistake");
    show(mistake.querySelector("summary code").outerHTML + mistake.querySelector(".example").innerHTML, true);
  }
});

for (const grid of document.querySelectorAll(".grid")) {
  const [table, search, select, output, allRows] = ["table", "input", "select", "output", ".all-rows"]
    .map((selector) => grid.querySelector(selector));
  const body = table.tBodies[0];
  const listed = [...body.rows];
  const names = new Map(listed.map((row) => [row, wordsOf(row.cells[0].textContent).join("")]));
  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
  let limit = Number(table.dataset.firstRows);

  function filter() {
    const wanted = wordsOf(search.value);
    let count = 0;
    for (const row of [...body.rows]) {
      row.hidden = !wanted.every((word) => names.get(row).includes(word)) || !row.matches(select.value || "tr");
      row.classList.toggle("later", !row.hidden && ++count > limit);
    }
    output.value = `${count} / ${listed.length}`;
    allRows.hidden = count <= limit;
  }

  // Ascending, descending, then back to the order of the class list.
  function sort(heading) {
    const order = { ascending: "descending", descending: null, null: "ascending" }[heading.getAttribute("aria-sort")];
    for (const cell of heading.parentElement.cells) cell.removeAttribute("aria-sort");
    if (order) heading.setAttribute("aria-sort", order);
    const sign = { ascending: 1, descending: -1, null: 0 }[order];
    const column = heading.cellIndex;
    const values = new Map(listed.map((row) => [row, Number(row.cells[column]?.dataset.value ?? -1)]));
    const compare = (a, b) => column ? values.get(a) - values.get(b) : collator.compare(names.get(a), names.get(b));
    body.replaceChildren();
    for (const row of [...listed].sort((a, b) => sign * compare(a, b))) body.append(row);
    filter();
  }

  function move(event) {
    const cell = event.target.closest("th, td");
    const sideways = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[event.key];
    const vertical = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[event.key];
    if (!sideways && !vertical) return;
    event.preventDefault();
    let next = sideways ? cell : cell.parentElement;
    while ((next = next[sideways ?? vertical])) {
      const button = (sideways ? next : next.cells[cell.cellIndex])?.querySelector("button");
      if (button?.offsetParent) return button.focus();
    }
  }

  search.addEventListener("input", filter);
  select.addEventListener("change", filter);
  allRows.addEventListener("click", () => { limit = Infinity; filter(); });
  table.tHead.addEventListener("click", ({ target }) => target.closest("th") && sort(target.closest("th")));
  body.addEventListener("keydown", move);
  // Going back restores the fields without an event, in Chromium only after the page is shown.
  addEventListener("pageshow", () => setTimeout(filter));
  filter();
}
