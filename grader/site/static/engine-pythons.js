// Starts the two Pyodides, the judge's and the pupil's, and has them check some code.
import { bytesOf } from "./engine-files.js";
import { Guest, TICKS_A_SECOND, onTicks } from "./engine-guest.js";

export const ARCHIVE = "/exercise.zip";

export class Pythons {
  #folder;
  #loader;
  #judge;
  #guestFiles;
  #practice;
  #hasNumpy = false;
  #stuck = new Set();
  #onTurn;
  guest;

  // `onTurn` is told what is under way, and often enough to show that something is.
  constructor(folder, loader, onTurn = () => {}) {
    [this.#folder, this.#loader, this.#onTurn] = [folder, loader, onTurn];
  }

  async open(name, language) {
    const index = JSON.parse(new TextDecoder().decode(await this.#fetch("index.json")));
    if (!Object.hasOwn(index, name)) throw new Error(`This site has no exercise ${name}.`);
    const hasNumpy = index[name].numpy;
    const isStarted = this.#judge && hasNumpy === this.#hasNumpy;
    const [archive] = await Promise.all([
      this.#fetch(index[name].file),
      isStarted || this.#start(hasNumpy),
    ]);
    for (const files of [this.#judge.FS, this.#guestFiles]) files.writeFile(ARCHIVE, archive);
    const { Practice } = this.#judge.pyimport("grader.site.runtime.practice");
    this.#practice?.destroy();
    this.#practice = Practice(ARCHIVE, this.#forTheJudge(), language);
    let ticks = 0;
    onTicks(this.#judge, () => {
      this.#onTurn();
      return ++ticks % TICKS_A_SECOND === 0; // A check may itself loop on a pupil's value.
    });
  }

  // `stuck` are the turns that never ended in an earlier try, within one step of Python's own.
  check(code, language, stuck = []) {
    this.#stuck = new Set(stuck);
    return JSON.parse(this.#practice.check(code, language));
  }

  #fetch(name) {
    return bytesOf(this.#folder + name);
  }

  async #start(hasNumpy) {
    const load = async () =>
      (await this.#loader)({
        env: { PYTHONHASHSEED: "0", PYTHONUTF8: "1", GRADER_CACHE: "/tmp", TZ: "UTC" },
        jsglobals: {},
        stdin: () => null,
        stdout: () => {},
        stderr: () => {},
      });
    const [judge, guest, grader, packages, numpy] = await Promise.all([
      load(),
      load(),
      this.#fetch("grader.zip"),
      this.#fetch("packages.zip"),
      hasNumpy && this.#fetch("numpy.zip"),
    ]);
    for (const python of [judge, guest]) {
      python.runPython(`
import gc, sys
gc.set_threshold(50_000)
sys.dont_write_bytecode = True
sys.path[:1] = ["/grader", "/packages", "/libraries"]`);
      if (numpy) python.unpackArchive(numpy, "zip", { extractDir: "/libraries" });
    }
    guest.FS.writeFile("/grader", grader); // It reads no other file, and can import from a zip.
    judge.unpackArchive(grader, "zip", { extractDir: "/grader" });
    judge.unpackArchive(packages, "zip", { extractDir: "/packages" });
    this.guest = new Guest(guest, hasNumpy ? ["numpy"] : []);
    [this.#judge, this.#guestFiles, this.#hasNumpy] = [judge, guest.FS, hasNumpy];
  }

  #forTheJudge() {
    const guest = this.guest;
    return {
      reset: (memory, disk) => guest.reset(memory, disk),
      put: (name, bytes, seconds) => guest.put(name, bytes.toJs(), seconds),
      serve: (frame, hear, hasTime) => {
        const asked = hash(frame);
        let isStuck = !this.#begin(asked);
        const heard = (said) => {
          const answer = hear(said);
          if (said[0] === "@") isStuck = !this.#begin(hash(said, asked));
          return isStuck ? undefined : answer;
        };
        const goesOn = () => {
          this.#onTurn();
          return hasTime();
        };
        const ending = isStuck || guest.enter("serve", frame, heard, goesOn);
        return isStuck ? "timeout" : ending;
      },
    };
  }

  #begin(turn) {
    this.#onTurn(turn);
    return !this.#stuck.has(turn);
  }
}

function hash(text, start = 0x811c9dc5) {
  let value = start;
  for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 0x1000193);
  return value;
}
