// Under Deno: checks each exercise's own solution with the site's engine, and prints the results.
/* global Deno */
import { fileURLToPath, pathToFileURL } from "node:url";
import { Pythons } from "./static/engine-pythons.js";

const { pyodide, solutions, language } = await new Response(Deno.stdin.readable).json();
const { loadPyodide } = await import(`${pyodide}pyodide.mjs`);
const files = { indexURL: fileURLToPath(pyodide), stdLibURL: `${Deno.cwd()}/stdlib.zip` };
const loader = (options) => loadPyodide({ ...files, ...options });
const pythons = new Pythons(pathToFileURL(`${Deno.cwd()}/`).href, loader);
const results = {};
for (const [name, code] of Object.entries(solutions)) {
  try {
    await pythons.open(name, language);
    results[name] = pythons.check(code, language);
  } catch (error) {
    results[name] = { error: error.message };
  }
}
console.log(JSON.stringify(results));
