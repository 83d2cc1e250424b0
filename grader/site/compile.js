// Under Deno: turns source.zip into compiled.zip, with the bytecode of Pyodide's own Python.
/* global Deno */
import { fileURLToPath } from "node:url";

const { pyodide, name } = await new Response(Deno.stdin.readable).json();
const { loadPyodide } = await import(`${pyodide}pyodide.mjs`);
const python = await loadPyodide({ indexURL: fileURLToPath(pyodide) });
python.FS.writeFile("/source.zip", await Deno.readFile("source.zip"));
python.globals.set("archive", name);
python.runPython(`
import importlib.util, marshal, warnings, zipfile
warnings.simplefilter("ignore")
with zipfile.ZipFile("/source.zip") as old, zipfile.ZipFile("/compiled.zip", "w") as new:
    for name in old.namelist():
        data = old.read(name)
        if name.endswith(".py"):
            # Some modules know their own frames by __file__, which the page makes this very path.
            name += "c"
            code = compile(data, f"/{archive}/{name}", "exec", dont_inherit=True)
            data = importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code)
        new.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 9)
`);
await Deno.writeFile("compiled.zip", python.FS.readFile("/compiled.zip"));
