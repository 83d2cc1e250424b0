import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "dist/", "results/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  // The reports hold these inline.
  { files: ["grader/reports/templates/*.js"], languageOptions: { sourceType: "script" } },
  { files: ["grader/site/templates/sw.js"], languageOptions: { sourceType: "script", globals: { ...globals.serviceworker, SITE: "readonly" } } },
];
