// The page's side of Python, which runs in a Web Worker so that it never freezes the page.

// One step of Python's own, such as `sum(range(10**12))`, can only be ended with the whole worker.
// The check then starts again, and is told which turn never ended.
const [BEAT, SILENT_BEATS, MOST_RESTARTS] = [250, 20, 10];
const STUCK = Symbol("stuck");

export class Engine {
  #root;
  #name;
  #worker;
  #listener = null; // Of the request under way.
  #call = null;
  #isLoaded = false;
  #hasFailed = false;

  constructor(siteRootUrl, exerciseName) {
    this.#root = new URL(siteRootUrl, location.href).href.replace(/\/?$/, "/");
    this.#name = exerciseName;
    this.#start();
  }

  check(code, language) {
    return this.#alone(async (unlessStopped) => {
      const stuck = [];
      while (stuck.length <= MOST_RESTARTS) {
        await unlessStopped(this.ready);
        const result = await unlessStopped(this.#watched(["check", code, language, stuck], stuck));
        if (result !== STUCK) return result;
        this.#start();
      }
      throw new Error("The check did not come to an end.");
    });
  }

  run(code, { onOutput = () => {}, onInput = async () => "" } = {}) {
    return this.#alone(async (unlessStopped) => {
      const onNews = ({ output }) => output && onOutput(...output);
      await unlessStopped(this.ready);
      let prompt = await unlessStopped(this.#ask(["run", code], onNews));
      while (prompt !== null) {
        const line = String(await unlessStopped(onInput(prompt)));
        prompt = await unlessStopped(this.#ask(["type", line], onNews));
      }
    });
  }

  stop() {
    this.#call?.(Object.assign(new Error("Stopped"), { name: "Stopped" }));
    this.#call = null;
    if (this.#isLoaded && this.#listener) this.#start();
  }

  // A new call stops the one before it.
  async #alone(work) {
    this.stop();
    if (this.#hasFailed) this.#start();
    const stopped = new Promise((_, reject) => (this.#call = reject));
    const own = this.#call;
    try {
      return await work((promise) => Promise.race([stopped, promise]));
    } finally {
      if (this.#call === own) this.#call = null;
    }
  }

  #start() {
    this.#worker?.terminate();
    this.#listener?.({ result: STUCK });
    this.#isLoaded = this.#hasFailed = false;
    const worker = new Worker(new URL("engine-worker.js", import.meta.url), { type: "module" });
    const hear = (news) => worker === this.#worker && this.#listener?.(news);
    worker.onmessage = ({ data }) => hear(data);
    worker.onerror = ({ message }) => {
      this.#hasFailed ||= worker === this.#worker;
      hear({ error: message ?? "Python could not be loaded." });
    };
    this.#worker = worker;
    const language = document.documentElement.lang === "fr" ? "fr" : "en";
    this.ready = this.#ask(["open", this.#root, this.#name, language]).then(() => {
      this.#isLoaded = true;
    });
    this.ready.catch(() => {}); // The next call reports it, or tries again.
  }

  #ask(request, onNews = () => {}) {
    return new Promise((resolve, reject) => {
      this.#listener = (news) => {
        if (!("result" in news || "error" in news)) return onNews(news);
        this.#listener = null;
        this.#hasFailed ||= "error" in news;
        return "error" in news ? reject(new Error(news.error)) : resolve(news.result);
      };
      this.#worker.postMessage(request);
    });
  }

  // It counts its own beats rather than the clock, so a phone that slept is not taken for a loop.
  #watched(request, stuck) {
    let [silence, turn] = [0, null];
    const timer = setInterval(() => {
      if (++silence < SILENT_BEATS) return;
      stuck.push(turn);
      this.#listener?.({ result: STUCK });
    }, BEAT);
    const onNews = (news) => ([silence, turn] = [0, news.turn ?? turn]);
    return this.#ask(request, onNews).finally(() => clearInterval(timer));
  }
}
