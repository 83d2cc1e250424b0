// CodeMirror, set up for beginners, and the keys that a phone lacks.

import * as cm from "../codemirror/codemirror.js";

const { commands } = cm;
const replaced = cm.Annotation.define();

// Within a line, Tab goes on to the next stop, as in Thonny.
function tab(view) {
  const { from, empty } = view.state.selection.main;
  const before = view.state.sliceDoc(view.state.doc.lineAt(from).from, from);
  return empty && before.trim() ? type(view, " ".repeat(4 - (before.length % 4))) : commands.indentMore(view);
}

function type(view, text) {
  view.dispatch(view.state.replaceSelection(text), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

// A line that wraps goes on to the right of its start, so that the indentation can still be read.
function hangingIndents({ state: { doc }, viewport }) {
  const marks = [];
  for (let number = doc.lineAt(viewport.from).number; number <= doc.lineAt(viewport.to).number; number++) {
    const { text, from } = doc.line(number);
    const width = Math.min(text.search(/[^ ]|$/), 16) + 2;
    const style = `text-indent: -${width}ch; padding-left: calc(${width}ch + 6px)`;
    marks.push(cm.Decoration.line({ attributes: { style } }).range(from));
  }
  return cm.Decoration.set(marks);
}

export class Editor {
  #view;

  constructor(parent, code, onEdit) {
    const extensions = [
      cm.lineNumbers(),
      cm.highlightActiveLine(),
      cm.highlightActiveLineGutter(),
      cm.highlightSpecialChars({ addSpecialChars: /[\u00a0\u202f]/ }),
      cm.pythonLanguage,
      cm.syntaxHighlighting(cm.classHighlighter),
      cm.indentUnit.of("    "),
      cm.indentOnInput(),
      cm.bracketMatching(),
      commands.history(),
      cm.EditorView.lineWrapping,
      cm.EditorView.decorations.of(hangingIndents),
      cm.EditorView.contentAttributes.of({ "aria-labelledby": "editor-name", "aria-describedby": "keys" }),
      cm.keymap.of([
        { key: "Tab", run: tab, shift: commands.indentLess },
        ...commands.defaultKeymap.filter(({ key }) => !["Mod-Enter", "Escape"].includes(key)),
        ...commands.historyKeymap,
      ]),
      cm.EditorView.updateListener.of((update) => {
        if (update.docChanged && !update.transactions.some((change) => change.annotation(replaced))) onEdit();
      }),
    ];
    this.#view = new cm.EditorView({ parent, doc: code, extensions });
  }

  get code() {
    return this.#view.state.doc.toString();
  }

  /** One step that Ctrl+Z undoes. It is not reported as an edit. */
  set code(insert) {
    const { doc, selection } = this.#view.state;
    this.#view.dispatch({
      changes: { from: 0, to: doc.length, insert },
      selection: { anchor: Math.min(selection.main.head, insert.length) },
      annotations: [replaced.of(true), commands.isolateHistory.of("full")],
    });
  }

  focus() {
    this.#view.focus();
  }

  /** To the end of the last line that matches, or else of the code. */
  goTo(pattern) {
    const { doc } = this.#view.state;
    const { to: anchor } = doc.lineAt([...this.code.matchAll(pattern)].at(-1)?.index ?? doc.length);
    this.#view.dispatch({ selection: { anchor }, effects: cm.EditorView.scrollIntoView(anchor, { y: "start", yMargin: 40 }) });
    this.focus();
  }

  useKeys(row) {
    row.onmousedown = (event) => event.preventDefault(); // The phone's keyboard stays up.
    for (const key of row.children) {
      key.onclick = () => {
        if (key.dataset.command) commands[key.dataset.command](this.#view);
        else type(this.#view, key.textContent);
        this.focus();
      };
    }
  }
}
