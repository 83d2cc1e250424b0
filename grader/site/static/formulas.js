// Comes after KaTeX, on the pages that have formulas.

for (const formula of document.querySelectorAll(".formula")) {
  window.katex.render(formula.textContent, formula, { displayMode: formula.matches(".alone"), throwOnError: false, strict: false });
}
