// Keeps one whole version of the site for offline use. The build puts SITE above this line.
// Files are stored under their digest, so versions cannot mix, and an update fetches only what changed.

const ROOT = new URL("./", location);
const CACHE = `grader ${ROOT.pathname}`; // Other sites may share the origin.
const TYPES = { js: "text/javascript", mjs: "text/javascript", wasm: "application/wasm" };

const keyOf = (path) => new URL(`?kept=${SITE.files[path]}`, ROOT).href;
const addressOf = (path) => new URL(path.split("/").map(encodeURIComponent).join("/"), ROOT);

async function isOurs(path, body) {
  // Some hosts add a line of their own to each page.
  if (path.endsWith(".html")) return new TextDecoder().decode(body).includes(SITE.version);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", body));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("").startsWith(SITE.files[path]);
}

async function keep(cache, path) {
  if (await cache.match(keyOf(path))) return;
  // A host that goes by dates takes a file that was put back for an unchanged one.
  for (const mode of ["no-cache", "reload"]) {
    const response = await fetch(addressOf(path), { cache: mode });
    const body = await response.arrayBuffer();
    if (!response.ok || !(await isOurs(path, body))) continue;
    const type = TYPES[path.split(".").pop()] ?? response.headers.get("Content-Type") ?? "application/octet-stream";
    return cache.put(keyOf(path), new Response(body, { headers: { "Content-Type": type } }));
  }
  throw new Error(`${path} is not of this version`);
}

async function install() {
  const cache = await caches.open(CACHE);
  await Promise.all(Object.keys(SITE.files).map((path) => keep(cache, path)));
}

async function activate() {
  const cache = await caches.open(CACHE);
  const wanted = new Set(Object.keys(SITE.files).map(keyOf));
  for (const request of await cache.keys()) if (!wanted.has(request.url)) await cache.delete(request);
  await clients.claim();
}

async function serve(path, request) {
  try {
    const cache = await caches.open(CACHE);
    await keep(cache, path); // Something else may have emptied the cache.
    return await cache.match(keyOf(path));
  } catch {
    return fetch(request);
  }
}

async function takeOver(evenIfInUse) {
  const tabs = await clients.matchAll({ includeUncontrolled: true, type: "window" });
  if (evenIfInUse || tabs.filter((tab) => tab.url.startsWith(ROOT)).length < 2) await skipWaiting();
}

addEventListener("install", (event) => event.waitUntil(install()));
addEventListener("activate", (event) => event.waitUntil(activate()));

addEventListener("message", (event) => {
  if (event.data === "version") event.ports[0].postMessage(SITE.version);
  else event.waitUntil(takeOver(event.data === "now"));
});

addEventListener("fetch", (event) => {
  const url = new URL(event.request.url);
  if (event.request.method !== "GET" || !url.href.startsWith(ROOT)) return;
  const path = decodeURIComponent(url.pathname.slice(ROOT.pathname.length)).replace(/(^|\/)$/, "$1index.html");
  if (Object.hasOwn(SITE.files, path)) event.respondWith(serve(path, event.request));
});
