// The log as the page knows it. The types mirror those of data.go; a message is named by its index n.

/**
 * @typedef {object} Message
 * @property {string} id
 * @property {string} act
 * @property {string} from
 * @property {string} to "*" for a broadcast
 * @property {string} [conv]
 * @property {string} [at]
 * @property {string} [reply] the id that it answers
 * @property {number} parent the message that it answers, or -1
 * @property {number[]} [cites]
 * @property {boolean} [request]
 * @property {string} label
 * @property {string} english
 * @property {string} text
 * @property {string} dense
 * @property {string} json
 * @property {string} cbor in base64
 * @property {string} hash
 */
/** @typedef {{n: number, to: string, state: string, overdue?: boolean, timing?: string}} Wait */
/** @typedef {{n: number, cause: number}} Failure */
/** @typedef {{n: number, level: string, code: string, text: string, help?: string, place?: string, pending?: boolean}} Finding */
/** @typedef {{now?: string, open: Wait[], cycles: Wait[][], failures: Failure[], findings: Finding[]}} Standing */
/** @typedef {{first: number, epoch: string, messages: Message[], findings: Finding[], standing: Standing, fault?: string}} Update */
/** @typedef {"request" | "good" | "warn" | "bad" | "plain"} Tone */
/** @typedef {{text: string, tone: Tone, loud: boolean}} Mark */

const EVERYONE = "*";

/** @type {Record<string, Tone>} */
const ANSWER_TONES = { ok: "good", done: "good", acc: "good", no: "bad", fail: "bad", rej: "bad", clar: "warn", retract: "warn" };

/** @param {Message} m @returns {Tone} */
const toneOf = (m) => (m.request ? "request" : ANSWER_TONES[m.act] ?? "plain");

/** @param {Finding} f @returns {Tone} */
const findingTone = (f) => (f.level === "error" ? "bad" : "warn");

/** @param {string} name */
const agentName = (name) => (name === EVERYONE ? "everyone" : "@" + name);

/** Who owes an answer: to a broadcast, one will do. @param {Wait} w */
const owing = (w) => (w.to === EVERYONE ? "anyone" : "@" + w.to);

/** @param {number} n @param {string} noun */
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

class Log {
  /** @type {Message[]} */ messages = [];
  /** @type {Standing} */ standing = { open: [], cycles: [], failures: [], findings: [] };
  /** @type {Finding[]} those that no later message changes */ settled = [];
  /** @type {Map<number, Wait[]>} */ waits = new Map();
  /** @type {Map<number, Finding[]>} */ findings = new Map();
  /** @type {Set<number>} the requests that are in a cycle */ deadlocked = new Set();
  /** @type {string[]} in order of appearance */ agents = [];
  epoch = "";

  /** @param {Update} update */
  apply(update) {
    this.messages = this.messages.slice(0, update.first).concat(update.messages);
    this.epoch = update.epoch;
    this.settled = this.settled.filter((f) => f.n < update.first).concat(update.findings);
    this.standing = { ...update.standing, findings: this.settled.concat(update.standing.findings) };
    this.waits = Map.groupBy(update.standing.open, (w) => w.n);
    this.findings = Map.groupBy(this.standing.findings, (f) => f.n);
    this.deadlocked = new Set(update.standing.cycles.flat().map((w) => w.n));
    this.agents = [...new Set(this.messages.flatMap((m) => [m.from, m.to]))].filter((name) => name !== EVERYONE);
  }

  /** @param {Wait} w @returns {Tone} */
  waitTone(w) {
    return w.overdue || this.deadlocked.has(w.n) ? "bad" : "warn";
  }

  /** The agent that owed, and no longer owes, an answer to the request that m answers or retracts. @param {Message} m */
  answerer(m) {
    const request = this.messages[m.parent];
    if (!request?.request) return undefined;
    const retracts = m.act === "retract" && m.from === request.from;
    const agent = retracts ? request.to : m.from;
    const owed = request.to === agent || (request.to === EVERYONE && agent !== request.from);
    return owed && !this.waits.get(m.parent)?.some((w) => w.to === agent) ? agent : undefined;
  }

  /** Changes whenever anything does but the ages of requests. */
  fingerprint() {
    const { open, findings } = this.standing;
    return [this.epoch, this.messages.length, open.filter((w) => w.overdue).length, findings.length].join();
  }

  /** What is amiss with a message, the gravest first. @param {number} n @returns {Mark[]} */
  marks(n) {
    /** @type {Mark[]} */
    const marks = [];
    const waits = this.waits.get(n) ?? [];
    if (this.deadlocked.has(n)) marks.push({ text: "deadlock", tone: "bad", loud: true });
    if (waits.some((w) => w.overdue)) marks.push({ text: "overdue", tone: "bad", loud: true });
    if (waits.length > 0 && marks.length === 0) marks.push({ text: "open", tone: "warn", loud: true });
    const byCode = new Map((this.findings.get(n) ?? []).filter((f) => !f.pending).map((f) => [f.code, f]));
    for (const f of byCode.values()) marks.push({ text: f.code, tone: findingTone(f), loud: f.level === "error" });
    return marks;
  }

  /** @param {number} n */
  needsAttention(n) {
    return this.waits.has(n) || this.findings.has(n) || toneOf(this.messages[n]) === "bad";
  }
}

/** @param {string} id */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * Builds an element. Strings become text nodes: nothing from a log is ever parsed as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} text @param {string} style */
const tag = (text, style) => element("span", "tag " + style, text);
