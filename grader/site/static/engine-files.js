// Fetches Pyodide once for both of its instances, even from a host that knows neither .mjs nor
// .wasm. Pyodide's own loader waits for ever if one of its files is missing.

export async function fetched(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: ${response.status}`);
  return response;
}

export const bytesOf = async (url) => new Uint8Array(await (await fetched(url)).arrayBuffer());

async function localCopy(url, type) {
  return URL.createObjectURL(new Blob([await bytesOf(url)], { type }));
}

const imported = (url) => import(url).catch(async () => import(await localCopy(url, "text/javascript")));

async function compiled(url) {
  const response = await fetched(url);
  if (response.headers.get("Content-Type") === "application/wasm") {
    return WebAssembly.compileStreaming(response);
  }
  return WebAssembly.compile(await response.arrayBuffer());
}

export async function pyodideLoader(indexURL, stdlib) {
  const wasm = `${indexURL}pyodide.asm.wasm`;
  const [{ loadPyodide }, script, module, lock, stdLibURL] = await Promise.all([
    imported(`${indexURL}pyodide.mjs`),
    imported(`${indexURL}pyodide.asm.mjs`),
    compiled(wasm),
    fetched(`${indexURL}pyodide-lock.json`).then((response) => response.text()),
    localCopy(stdlib, "application/zip"),
  ]);
  const realFetch = fetch;
  globalThis.fetch = async (url, ...rest) => (`${url}` === wasm ? new Response() : realFetch(url, ...rest));
  const failure = new Promise((_, reject) => {
    WebAssembly.instantiateStreaming = async (_, imports) => ({
      module,
      instance: await WebAssembly.instantiate(module, imports).catch(reject),
    });
  });
  const files = { indexURL, stdLibURL, lockFileContents: lock, createPyodideModule: script.default };
  return (options) => Promise.race([failure, loadPyodide({ ...files, ...options })]);
}
