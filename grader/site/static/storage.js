// What the browser keeps for this site. Storage may be full or forbidden, and shared with other sites.

export const ROOT = new URL("../", import.meta.url);
const keyOf = (name) => `grader ${ROOT.pathname} ${name}`;

// The tab's own storage holds only what the lasting one refused, so it is the newer.
export function read(name) {
  for (const place of ["sessionStorage", "localStorage"]) {
    try {
      const text = window[place].getItem(keyOf(name));
      if (text) return JSON.parse(text);
    } catch { /* Forbidden, or damaged. */ }
  }
  return null;
}

/** Returns whether the value will outlive the tab. */
export function write(name, value) {
  const [key, text] = [keyOf(name), JSON.stringify(value)];
  try {
    localStorage.setItem(key, text);
    sessionStorage.removeItem(key);
    return true;
  } catch {
    try {
      sessionStorage.setItem(key, text);
    } catch { /* The caller warns. */ }
    return false;
  }
}

/** A tab that was asleep has missed the others' events. */
export function onChange(listener) {
  for (const event of ["storage", "pageshow", "focus"]) addEventListener(event, listener);
  document.addEventListener("visibilitychange", listener);
}

// Browsers put localStorage on the disk only now and then, so a crash loses its last changes.
const database = new Promise((resolve) => {
  const opening = indexedDB.open("grader");
  opening.onupgradeneeded = () => opening.result.createObjectStore("copies");
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => resolve();
}).catch(() => undefined);

async function withCopies(use) {
  try {
    const request = use((await database).transaction("copies", "readwrite").objectStore("copies"));
    return await new Promise((resolve) => { request.onsuccess = request.onerror = () => resolve(request.result); });
  } catch {
    return undefined;
  }
}

export const writeCopy = (name, value) => withCopies((copies) => copies.put(value, keyOf(name)));
export const readCopy = (name) => withCopies((copies) => copies.get(keyOf(name)));
