// What static/editor.js takes from CodeMirror. vendor.py bundles it into one module.
export { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
export * as commands from "@codemirror/commands";
export { pythonLanguage } from "@codemirror/lang-python";
export { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
export { Annotation, EditorState } from "@codemirror/state";
export { EditorView, highlightActiveLine, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
export { classHighlighter } from "@lezer/highlight";
