// Sets up sw.js, and sees to it that a page only ever works with files of its own version.

import { ROOT, read, write } from "./storage.js";
import { facts, notify } from "./words.js";

const SCRIPT = new URL("sw.js", ROOT).href;
const PATIENCE = 3000; // Milliseconds.
const workers = (() => {
  try {
    return navigator.serviceWorker; // There is none over plain http.
  } catch {
    return undefined;
  }
})();

// A site in a parent folder may have a worker too.
const controller = () => (workers?.controller?.scriptURL === SCRIPT ? workers.controller : null);

function versionOf(worker) {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage("version", [port2]);
  return new Promise((resolve) => { port1.onmessage = (event) => resolve(event.data); });
}

/** Calls back with each new version, once the whole of it is on this device. */
function onUpdate(registration, listener) {
  const follow = (worker) => worker?.addEventListener("statechange", () => {
    if (worker.state === "installed" && registration.active) listener(worker);
  });
  follow(registration.installing);
  registration.addEventListener("updatefound", () => follow(registration.installing));
  if (registration.waiting) listener(registration.waiting);
}

function reload() {
  notify("new_version", { action: "reload", onAction: () => location.reload() }); // If the pupil refuses.
  location.reload();
  return new Promise(() => {});
}

const fetchListing = async () => (await fetch(new URL("site.json", ROOT), { cache: "no-store" })).json();

/** Chromium may hold the new worker back for minutes. A fresh registration finds the same cache. */
function switchTo(worker, registration) {
  worker.postMessage("now");
  const startAfresh = () => registration.unregister().then(reload);
  const ifOnline = () => fetchListing().then(startAfresh, () => {});
  setTimeout(() => worker.state === "installed" && ifOnline(), PATIENCE);
}

/** Without a worker, the browser's own cache may hold files of different ages. */
async function refreshIfUpdated() {
  const { version, files } = await fetchListing();
  const page = `version ${location.pathname}`; // It is fetched again only once: a host may keep an old one.
  const isCurrent = (read("version") ?? version) === version && [facts.version, read(page)].includes(version);
  if (isCurrent) return write("version", version);
  const addresses = Object.keys(files).map((path) => new URL(path.split("/").map(encodeURIComponent).join("/"), ROOT));
  await Promise.all([location.href, ...addresses].map(async (address) => (await fetch(address, { cache: "no-cache" })).blob()));
  if (write("version", version) && write(page, version)) await reload();
}

/** Settles once the files that this page will load are of its version. */
export async function oneVersion() {
  workers?.addEventListener("controllerchange", async () => {
    if (controller() && (await versionOf(controller())) !== facts.version) reload();
  });
  if (!controller()) return refreshIfUpdated().catch(() => {});
  write("version", facts.version);
  const registration = await workers.getRegistration(ROOT);
  registration.waiting?.postMessage("if alone");
  if ((await versionOf(controller())) === facts.version) return;
  // This page is of an exercise that was added since the last visit, or withdrawn.
  notify("other_version");
  onUpdate(registration, (worker) => switchTo(worker, registration));
  registration.update().catch(() => {});
  await new Promise((resolve) => workers.addEventListener("controllerchange", resolve));
  return reload();
}

/** Resolves to whether the site works offline. */
export async function keepOffline() {
  try {
    const registration = await workers.register(SCRIPT, { updateViaCache: "none" });
    onUpdate(registration, (worker) => notify("new_version", { action: "reload", onAction: () => switchTo(worker, registration) }));
    if (registration.active) registration.update().catch(() => {});
    else await new Promise((resolve) => workers.addEventListener("controllerchange", resolve));
    return true;
  } catch {
    return false;
  }
}
