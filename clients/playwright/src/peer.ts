// Python's objects as we call them, and our Playwright objects as Python does.
// A value that is no JSON crosses as an object whose "$" names its kind.
import type { Socket } from "node:net";
import { createInterface } from "node:readline";

type Message = { id?: number; on?: number; name?: string; args?: any[]; result?: any; changed?: any; error?: Failure };
type Failure = { name: string; message: string; thrown?: number };
type Step = (title: string, body: () => Promise<any>) => Promise<any>;

/** What never changes, and so is sent along with an object. */
const FACTS: Record<string, string[]> = {
  Request: ["url", "method", "resourceType", "headers"],
  Response: ["url", "status", "headers", "request"],
  ConsoleMessage: ["type", "text", "location"],
  WebError: ["error"],
};
/** Python reads the screen with these many times a second, which would bury a trace. */
const UNREPORTED = /^(evaluate|waitFor(Timeout|Selector)|dispose|addInitScript|exposeFunction)/;

const mapValues = (object: object, change: (value: any) => any) =>
  Object.fromEntries(Object.entries(object).flatMap(([key, value]) => (value === undefined ? [] : [[key, change(value)]])));

export class Peer {
  private lastNumber = 0;
  private isClosed = false;
  private readonly waiting = new Map<number, (reply: Message) => void>();
  private readonly ours = new Map<number, any>();
  private readonly theirs = new Map<number, any>();
  private readonly ourNumbers = new WeakMap<object, number>();
  private readonly theirNumbers = new WeakMap<object, number>();

  constructor(private readonly socket: Socket, private readonly step: Step) {
    createInterface(socket).on("line", (line) => this.receive(JSON.parse(line))).on("error", () => {});
    socket.on("close", () => {
      this.isClosed = true;
      for (const settle of this.waiting.values()) settle({});
    });
  }

  /** Call a member of Python's object with that number. The session is number 0. */
  async ask(on: number, name: string, args: unknown[]): Promise<any> {
    const id = ++this.lastNumber;
    const request = { id, on, name, args: this.encode(args) };
    const reply = this.isClosed ? {} : await new Promise<Message>((settle) => (this.waiting.set(id, settle), this.send(request)));
    if (!("id" in reply)) throw new Error("web3sentinel's server has stopped.");
    const { result, changed, error } = reply as Message;
    if (error) throw error.thrown ? this.ours.get(error.thrown) : Object.assign(new Error(error.message), { name: error.name });
    this.decode(changed);
    return this.decode(result);
  }

  /** At the end of a test. */
  forget() {
    this.ours.clear();
    this.theirs.clear();
  }

  private send(message: Message) {
    if (this.socket.writable) this.socket.write(`${JSON.stringify(message)}\n`);
  }

  private async receive(message: Message) {
    const { id, on, name, args } = message;
    if (name === undefined) {
      this.waiting.get(id!)?.(message);
      this.waiting.delete(id!);
      return;
    }
    try {
      this.send({ id, result: this.encode(await use(this.ours.get(on!), name, this.decode(args))) });
    } catch (thrown: any) {
      const error = thrown instanceof Error ? thrown : new Error(String(thrown));
      this.send({ id, error: { name: error.name, message: error.message, thrown: this.numberOf(error) } });
    }
  }

  private numberOf(ours: object) {
    if (!this.ourNumbers.has(ours)) this.ourNumbers.set(ours, ++this.lastNumber);
    this.ours.set(this.ourNumbers.get(ours)!, ours);
    return this.ourNumbers.get(ours)!;
  }

  private encode(value: any): any {
    if (typeof value === "bigint") return { $: "bigint", digits: String(value) };
    if (typeof value === "function") return { $: "function", number: this.numberOf(value) };
    if (typeof value !== "object" || value === null) return value ?? null;
    if (Array.isArray(value)) return value.map((item) => this.encode(item));
    if (value instanceof Uint8Array) return { $: "bytes", base64: Buffer.from(value).toString("base64") };
    if (value instanceof RegExp) return { $: "regexp", source: value.source, flags: value.flags };
    if (value instanceof Error) return { $: "error", name: value.name, message: value.message, stack: value.stack ?? "" };
    if (this.theirNumbers.has(value)) return { $: "server", number: this.theirNumbers.get(value) };
    const kind = /[A-Z][A-Za-z]+/.exec(Object.getPrototypeOf(value)?.constructor.name ?? "")?.[0] ?? "Object";
    if (kind === "Object") {
      const entries = mapValues(value, (item) => this.encode(item));
      return "$" in entries ? { $: "object", entries } : entries;
    }
    const facts = Object.fromEntries((FACTS[kind] ?? []).map((name) => [name, this.encode(value[name]())]));
    return { $: "client", number: this.numberOf(value), kind, facts };
  }

  private decode(value: any): any {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.decode(item));
    switch (value.$) {
      case "bigint":
        return BigInt(value.digits);
      case "bytes":
        return Buffer.from(value.base64, "base64");
      case "regexp":
        return new RegExp(value.source, value.flags);
      case "script":
        return asFunction(value.source);
      case "client":
        return this.ours.get(value.number);
      case "function":
        return this.known(value.number, () => (...args: unknown[]) =>
          value.listens ? this.send({ on: value.number, name: "", args: this.encode(args.slice(0, 1)) }) : this.ask(value.number, "", args),
        );
      case "server":
        return Object.assign(this.known(value.number, () => this.standIn(value)), this.decode(value.facts));
    }
    return mapValues(value.$ ? value.entries : value, (item) => this.decode(item));
  }

  private known(number: number, create: () => object) {
    if (!this.theirs.has(number)) {
      this.theirs.set(number, create());
      this.theirNumbers.set(this.theirs.get(number), number);
    }
    return this.theirs.get(number);
  }

  private standIn({ number, kind, forms }: { number: number; kind: string; forms: Record<string, string> }) {
    const object = {};
    for (const [name, form] of Object.entries(forms)) {
      const ask = (args: unknown[]) => this.ask(number, name, args);
      const verb = (...args: unknown[]) => (/^(Test|expect)/.test(kind) ? ask(args) : this.step(`${kind}.${name}`, () => ask(args)));
      if (form !== "fact") Object.defineProperty(object, name, form === "getter" ? { get: () => ask([]) } : { value: verb });
    }
    return object;
  }
}

/** With no name, the target is a function of the test's. */
function use(target: any, name: string, args: unknown[]) {
  if (!name) return target(...args);
  if (typeof target[name] !== "function") return target[name];
  const call = () => target[name](...args);
  return UNREPORTED.test(name) && target._wrapApiCall ? target._wrapApiCall(call, { internal: true }) : call();
}

/** Playwright sends a function's text to the page, so it is never run here. */
function asFunction(source: string) {
  const text = `(...given) => { const it = (${source}\n); return typeof it === "function" ? it(...given) : it; }`;
  return Object.assign(() => {}, { toString: () => text });
}
