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
 * @property {number[]} [evidence] those that it cites under :src, or that its objections rest on
 * @property {boolean} [request]
 * @property {string} [prose] its body, if that is free text
 * @property {number} [attached] how many files
 * @property {Objection[]} [objections] to the request that it answers
 * @property {string} label
 * @property {string} english
 * @property {string} text
 * @property {string} hash
 * @property {string} [dense] this and the rest come only with the whole message
 * @property {string} [json]
 * @property {string} [cbor] in base64
 * @property {Attachment[]} [files]
 */
/** @typedef {{name: string, media?: string, bytes: number, content?: string, blob?: string, uri?: string}} Attachment */
/** @typedef {{headline: string, gloss?: string, reasons?: string[]}} Objection */
/** @typedef {{n: number, to: string, state: string, overdue?: boolean, timing?: string, objections?: Objection[]}} Wait */
/** @typedef {{n: number, cause: number}} Failure */
/** @typedef {{n: number, level: string, code: string, text: string, help?: string, place?: string, pending?: boolean}} Finding */
/** @typedef {{now?: string, open: Wait[], cycles: Wait[][], failures: Failure[], findings: Finding[]}} Standing */
/** @typedef {{first: number, epoch: string, mark: string, messages: Message[], findings: Finding[], more?: number, standing: Standing}} Update */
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

/** @param {string} text */
const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {Objection[]} objections */
const inBrief = (objections = []) => capitalized(objections.map((o) => [o.headline, o.gloss].filter(Boolean).join(": ")).join("; "));

/** The date, time and offset of an instant, as it was written. @param {string} instant */
function splitInstant(instant) {
  const [, day = "", time = "", offset = ""] = instant.match(/^(.+)T([\d:]+)(?:\.\d+)?(.*)$/) ?? [];
  return { day, time, offset };
}

class Log {
  /** @type {Message[]} */ messages = [];
  /** @type {Standing} */ standing = { open: [], cycles: [], failures: [], findings: [] };
  /** @type {Finding[]} those that no later message changes */ settled = [];
  /** @type {Map<number, Wait[]>} */ waits = new Map();
  /** @type {Map<number, Finding[]>} */ findings = new Map();
  /** @type {Set<number>} the requests that are in a cycle */ deadlocked = new Set();
  /** @type {Set<string>} in order of appearance */ agents = new Set();
  /** @type {Set<string>} */ days = new Set();
  /** @type {Set<string>} */ offsets = new Set();
  /** @type {Map<number, number[]>} */ replies = new Map();
  /** @type {Map<number, number[]>} */ citedBy = new Map();
  epoch = "";
  mark = "";
  more = 0; // messages that are yet to be loaded

  /** An update goes on from the last, or starts again from nothing. @param {Update} update */
  apply(update) {
    if (update.first === 0) Object.assign(this, new Log());
    for (const m of update.messages) this.add(m);
    for (const f of update.findings) this.settled.push(f);
    Object.assign(this, { epoch: update.epoch, mark: update.mark, more: update.more ?? 0 });
    if (this.more > 0) return;
    this.standing = { ...update.standing, findings: this.settled.concat(update.standing.findings) };
    this.waits = Map.groupBy(update.standing.open, (w) => w.n);
    this.findings = Map.groupBy(this.standing.findings, (f) => f.n);
    this.deadlocked = new Set(update.standing.cycles.flat().map((w) => w.n));
  }

  /** @param {Message} m */
  add(m) {
    const n = this.messages.push(m) - 1;
    /** @param {Map<number, number[]>} links @param {number} to */
    const link = (links, to) => links.get(to)?.push(n) ?? links.set(to, [n]);
    if (m.parent >= 0) link(this.replies, m.parent);
    for (const cited of m.cites ?? []) link(this.citedBy, cited);
    for (const agent of [m.from, m.to]) if (agent !== EVERYONE) this.agents.add(agent);
    if (m.at) {
      const { day, offset } = splitInstant(m.at);
      this.days.add(day);
      this.offsets.add(offset);
    }
  }

  /** When m was sent, with the date and the offset if the log has several. @param {Message} m */
  time(m) {
    if (!m.at) return "";
    const { day, time, offset } = splitInstant(m.at);
    return (this.days.size > 1 ? day + " " : "") + time + (this.offsets.size > 1 ? offset : "");
  }

  /** Whether the relay has no such conversation, and why. */
  absence() {
    if (!IS_LIVE || this.messages.length > 0) return undefined;
    return this.epoch === "0" ? "unknown" : "deleted";
  }

  /** Those of n and its replies that have objections. @param {number} n */
  objecting(n) {
    return [n, ...(this.replies.get(n) ?? [])].filter((other) => this.messages[other].objections);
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

  /** What is amiss with a message, the gravest first. @param {number} n @returns {Mark[]} */
  marks(n) {
    /** @type {Mark[]} */
    const marks = [];
    const waits = this.waits.get(n) ?? [];
    if (this.deadlocked.has(n)) marks.push({ text: "deadlock", tone: "bad", loud: true });
    if (waits.some((w) => w.overdue)) marks.push({ text: "overdue", tone: "bad", loud: true });
    if (waits.length > 0 && marks.length === 0) marks.push({ text: "open", tone: "warn", loud: true });
    const objected = this.replies.get(n)?.findLast((reply) => this.messages[reply].objections);
    if (objected !== undefined) marks.push({ text: this.messages[objected].act === "ok" ? "against a rule" : "refused", tone: "bad", loud: false });
    const byCode = new Map((this.findings.get(n) ?? []).filter((f) => !f.pending).map((f) => [f.code, f]));
    for (const f of byCode.values()) marks.push({ text: f.code, tone: findingTone(f), loud: f.level === "error" });
    return marks;
  }

  /** @param {number} n */
  needsAttention(n) {
    return this.waits.has(n) || this.findings.has(n) || toneOf(this.messages[n]) === "bad";
  }
}
