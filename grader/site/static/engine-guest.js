// The Pyodide in which a pupil's code runs. Putting its memory back makes a new worker of it, and
// an exception thrown through it ends that worker, whatever the code catches.

const FOLDER = "/copy";
const SIGINT = 2;
const NO_SPACE = 51;
const PAGE = 65536;
export const TICKS_A_SECOND = 50;
const ENDED = new Error("ended");
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
export const now = performance.now.bind(performance); // *Run* replaces the clock.

// Python reads this buffer as it runs. A getter needs no SharedArrayBuffer, and so no header.
export function onTicks(python, mustInterrupt) {
  let [reads, next] = [0, 0];
  python.setInterruptBuffer({
    get 0() {
      if (++reads % 16 || now() < next) return 0;
      next = now() + 1000 / TICKS_A_SECOND;
      return mustInterrupt() ? SIGINT : 0;
    },
    set 0(_) {},
  });
}

export class Guest {
  #fs;
  #module;
  #entries;
  #clean;
  #inbox = new Uint8Array();
  #call = null;
  #limits = { memory: Infinity, disk: Infinity };

  constructor(python, libraries) {
    this.#fs = python.FS;
    this.#module = python._module;
    this.#addPipe();
    const addresses = python.runPython(`
from grader.site.runtime import guest
guest.prepare(${JSON.stringify(libraries)})
f"{id(guest.serve)} {id(guest.run)}"`);
    const [serve, run] = addresses.split(" ").map(Number);
    this.#entries = { serve, run };
    onTicks(python, () => this.#call && (this.#call.isLate ||= !this.#call.hasTime()));
    this.#clean = {
      memory: this.#module.HEAPU8.slice(),
      stack: this.#module.stackSave(),
      streams: new Set(this.#fs.streams),
    };
    this.#addLimits();
  }

  reset(memory, disk) {
    const [fs, clean] = [this.#fs, this.#clean];
    this.#module.HEAPU8.set(clean.memory);
    this.#module.stackRestore(clean.stack);
    for (const stream of fs.streams) if (stream && !clean.streams.has(stream)) fs.close(stream);
    fs.chdir("/");
    for (const folder of [FOLDER, "/tmp"]) {
      fs.mkdirTree(folder);
      this.#empty(folder);
    }
    fs.chdir(FOLDER);
    this.#limits = { memory: clean.memory.length + memory, disk };
  }

  put(name, bytes, seconds) {
    this.#fs.writeFile(`${FOLDER}/${name}`, bytes);
    this.#fs.utime(`${FOLDER}/${name}`, 1000 * seconds, 1000 * seconds);
  }

  // `hear` gets each frame, and gives the answer, or nothing to end the worker.
  // The result is "" if the worker lives on, else why it does not.
  enter(entry, frame, hear, hasTime) {
    const [outer, call] = [this.#call, { hear, hasTime, isLate: false }];
    [this.#call, this.#inbox] = [call, encoder.encode(frame)];
    try {
      return this.#module._PyObject_CallNoArgs(this.#entries[entry]) ? "" : "exit";
    } catch (error) {
      if (call.isLate) return "timeout";
      return error === ENDED || error.name === "ExitStatus" ? "exit" : "engine";
    } finally {
      this.#call = outer;
    }
  }

  #addPipe() {
    const device = this.#fs.makedev(70, 0);
    this.#fs.registerDevice(device, {
      read: (_, memory, offset, length) => {
        if (this.#call.isLate) throw ENDED;
        const bytes = this.#inbox.subarray(0, length);
        memory.set(bytes, offset);
        this.#inbox = this.#inbox.subarray(length);
        return bytes.length;
      },
      write: (_, memory, offset, length) => {
        const answer = this.#call.hear(decoder.decode(memory.subarray(offset, offset + length)));
        if (typeof answer !== "string") throw ENDED;
        this.#inbox = encoder.encode(answer);
        return length;
      },
    });
    this.#fs.mkdev("/dev/judge", device);
  }

  #addLimits() {
    const [fs, memory] = [this.#fs, this.#module.memory];
    const [grow, write] = [memory.grow.bind(memory), fs.write.bind(fs)];
    memory.grow = (pages) => {
      if (memory.buffer.byteLength + pages * PAGE > this.#limits.memory) throw new RangeError();
      return grow(pages);
    };
    fs.write = (stream, ...rest) => {
      if (!fs.isFile(stream.node.mode)) return write(stream, ...rest);
      if (this.#limits.disk < 0) throw new fs.ErrnoError(NO_SPACE);
      const before = stream.node.usedBytes;
      const written = write(stream, ...rest);
      this.#limits.disk -= stream.node.usedBytes - before;
      return written;
    };
  }

  #empty(folder) {
    const fs = this.#fs;
    fs.chmod(folder, 0o777);
    for (const name of fs.readdir(folder).filter((name) => name !== "." && name !== "..")) {
      const path = `${folder}/${name}`;
      if (fs.isDir(fs.lstat(path).mode)) {
        this.#empty(path);
        fs.rmdir(path);
      } else fs.unlink(path);
    }
  }
}
