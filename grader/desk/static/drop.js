// Files and whole folders, dropped or picked. Each keeps its path.
const held = new WeakMap();
const CLUTTER = new Set([".git", "__pycache__", ".ipynb_checkpoints", ".venv", "__MACOSX"]);

export function addDropped(form, data) {
  for (const zone of form.querySelectorAll(".drop")) {
    data.delete(zone.dataset.name);
    for (const [path, file] of held.get(zone) ?? []) data.append(zone.dataset.name, file, path);
  }
}

function hold(zone, found) {
  const all = found.filter(([path]) => !path.split("/").some((part) => CLUTTER.has(part)));
  const files = zone.querySelector("[multiple]") ? all : all.slice(0, 1);
  held.set(zone, files);
  zone.classList.toggle("filled", files.length > 0);
  zone.querySelector("output").textContent =
    files.length > 1 ? zone.dataset.several.replace("#", files.length) : files[0]?.[0] ?? "";
  const form = zone.closest("form");
  if (files.length && form.matches("[data-at-once]")) form.requestSubmit();
}

async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((ok, no) => entry.file(ok, no))]];
  const [reader, found] = [entry.createReader(), []];
  // A reader gives a hundred entries at a time.
  for (let some; (some = await new Promise((ok, no) => reader.readEntries(ok, no))).length;) {
    for (const child of some) if (!CLUTTER.has(child.name)) found.push(...await filesUnder(child));
  }
  return found;
}

document.addEventListener("change", ({ target }) => {
  const zone = target.closest(".drop");
  if (zone) hold(zone, [...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
});

function hover(zone) {
  for (const other of document.querySelectorAll(".drop")) other.classList.toggle("over", other === zone);
}
document.addEventListener("dragover", (event) => {
  event.preventDefault(); // Otherwise a file dropped beside its place would replace the page.
  hover(event.target.closest(".drop"));
});
document.addEventListener("dragleave", () => hover(null));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  hover(null);
  const zone = event.target.closest(".drop");
  if (!zone) return;
  const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file")
    .map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  hold(zone, []); // If a file can't be read, no part of the class is sent as the whole.
  const found = items.map(([entry, file]) => entry?.isDirectory ? filesUnder(entry) : [[file.name, file]]);
  hold(zone, (await Promise.all(found)).flat());
});
