// The verdict, the summary of what is open, and the details of one message.

const LISTED = 50; // in one section; the filters reach the rest
const NAMED_IN_CYCLE = 6;
const PROSE_SENTENCE = 120; // characters of the sentence above a text that is shown whole

class Panels {
  /** @type {Message | undefined} the one whose details are shown */ opened;
  /** @type {Message | undefined} the same with all its parts, once they have come */ whole;

  /** @param {Log} log */
  constructor(log) {
    this.log = log;
  }

  /** Why nothing moves, in a line. @returns {[Tone, string, string]} */
  verdict() {
    const { messages, waits, standing: { open, cycles, failures, findings } } = this.log;
    if (this.log.more > 0) return ["plain", "Loading.", `${figure(messages.length)} of ${count(messages.length + this.log.more, "message")}.`];
    if (this.log.absence() === "unknown") return ["warn", "No such conversation.", "Check its name. If it is yet to begin, its messages will show here."];
    if (this.log.absence() === "deleted") return ["warn", "This conversation was deleted.", "If its name is used again, the new messages will show here."];
    const overdue = [...waits.values()].filter(([w]) => w.overdue).length;
    const errors = findings.filter((f) => f.level === "error").length;
    const tally = [
      open.length > 0 && count(waits.size, "open request") + (overdue > 0 ? `, ${overdue} overdue` : ""),
      failures.length > 0 && count(failures.length, "failure"),
      errors > 0 && count(errors, "error"),
    ].filter(Boolean).join("; ") + ".";
    if (cycles.length > 0) return ["bad", "Deadlock.", `${this.circle(cycles[0])}. ${tally}`];
    if (open.length > 0) {
      const [w] = open, m = messages[w.n];
      return [overdue > 0 ? "bad" : "warn", overdue > 0 ? "Overdue." : "Waiting.", `@${m.from} waits for ${owing(w)} on #${m.id}. ${tally}`];
    }
    if (failures.length > 0 || errors > 0) return ["warn", "Nothing is open.", tally];
    if (messages.length === 0) return ["plain", "No messages yet.", ""];
    return ["good", "Nothing is open.", "No agent waits for another."];
  }

  /** @param {Wait[]} cycle */
  circle(cycle) {
    const start = "@" + this.log.messages[cycle[0].n].from;
    const named = cycle.slice(0, NAMED_IN_CYCLE).map((w) => "@" + w.to).join(", which waits for ");
    return `${start} waits for ${named}${cycle.length > NAMED_IN_CYCLE ? `, and so on through ${cycle.length} agents` : ""}`;
  }

  showSummary() {
    const { standing: { now, open, cycles, failures, findings }, deadlocked } = this.log;
    showBanner(byId("verdict"), ...this.verdict());
    const remarks = findings.filter((f) => !f.pending).sort((a, b) => a.level.localeCompare(b.level));
    const sections = [
      ...cycles.slice(0, LISTED).map((cycle, i) => section("h2", "Deadlock", cycle, (w) => this.waitCard(w)).map((made) => keyed(i, made))),
      section("h2", "Overdue", open.filter((w) => w.overdue && !deadlocked.has(w.n)), (w) => this.waitCard(w)),
      section("h2", "Waiting", open.filter((w) => !w.overdue && !deadlocked.has(w.n)), (w) => this.waitCard(w)),
      section("h2", "Failures", failures, (f) => this.failureCard(f)),
      section("h2", "Findings", remarks, (f) => this.findingCard(f, true)),
    ].flat();
    if (sections.length === 0 && this.log.messages.length > 0 && this.log.more === 0) sections.push(element("p", "dim", "Nothing needs attention. Pick a message to see it in English, with its links."));
    if (now) sections.push(element("p", "more", "Ages and deadlines as of " + now));
    patch(byId("summary"), sections);
  }

  /** @param {number} n */
  showDetails(n) {
    const { messages, waits, findings, replies, citedBy } = this.log, m = messages[n];
    if (m !== this.opened) this.load(n);
    /** @param {number} other */
    const card = (other) => this.messageCard(other);
    const objecting = this.log.objecting(n), evidence = new Set([n, ...objecting].flatMap((other) => messages[other].evidence ?? []));
    const objections = [...objecting.map((other) => messages[other]), waits.get(n)?.[0]].flatMap((holder) => holder?.objections ?? []);
    patch(byId("heading"), [tag(m.act, toneOf(m)), new Text("#" + m.id)]);
    patch(byId("sentence"), [new Text(m.prose ? elide(m.english, PROSE_SENTENCE) : (this.whole ?? m).english)]);
    patch(byId("links"), [
      ...section("h3", "Rules and conditions", objections, objectionCard),
      ...section("h3", "Evidence", [...evidence], card),
      ...section("h3", "Open", waits.get(n) ?? [], (w) => this.waitCard(w)),
      ...section("h3", "Findings", findings.get(n) ?? [], (f) => this.findingCard(f, false)),
      ...section("h3", "In reply to", m.parent < 0 ? [] : [m.parent], card),
      ...section("h3", "Cites", (m.cites ?? []).filter((cited) => !evidence.has(cited)), card),
      ...section("h3", "Replies", replies.get(n) ?? [], card),
      ...section("h3", "Cited by", citedBy.get(n) ?? [], card),
    ]);
  }

  /** Shows the parts of a message that never change. A live page asks its relay for them. @param {number} n */
  async load(n) {
    const m = (this.opened = this.log.messages[n]), exact = [encoding("Canonical text", m.text), encoding("SHA-256", m.hash)];
    this.whole = undefined;
    byId("details").scrollTop = 0;
    byId("content").replaceChildren();
    byId("encodings").replaceChildren(...exact);
    const whole = await (m.dense === undefined ? fetchMessage(n, m.hash) : Promise.resolve(m)).catch((fault) => {
      if (this.opened === m) byId("encodings").append(element("p", "more", `The rest could not be loaded: ${fault.message}`));
    });
    if (!whole || this.opened !== m) return;
    this.whole = whole;
    if (whole.prose) byId("content").append(element("section", "", element("h3", "title", "Text"), element("pre", "prose", whole.prose)));
    byId("content").append(...section("h3", "Files", whole.files ?? [], fileCard));
    const cbor = [...atob(whole.cbor ?? "")].map((byte) => byte.charCodeAt(0).toString(16).padStart(2, "0")).join("");
    byId("encodings").append(encoding("Dense text", whole.dense ?? ""), encoding("JSON", whole.json ?? ""), encoding("CBOR", cbor));
    if (this.log.messages[n] === m) this.showDetails(n);
  }

  /** A card that leads to message n, unless that is -1. @param {number} n @param {Tone} tone @param {(Node | string)[]} line @param {...string} notes */
  card(n, tone, line, ...notes) {
    const card = element(n < 0 ? "div" : "button", "card " + tone, element("span", "line", ...line));
    card.append(...notes.filter(Boolean).map((note) => element("span", "dim", note)));
    if (n >= 0) card.dataset.n = String(n);
    return card;
  }

  /** @param {number} n */
  idOf(n) {
    return element("span", "id", "#" + this.log.messages[n].id);
  }

  /** @param {number} n */
  messageCard(n) {
    const m = this.log.messages[n];
    return this.card(n, toneOf(m), [this.idOf(n), tag(m.act, toneOf(m))], m.english);
  }

  /** @param {Wait} w */
  waitCard(w) {
    const m = this.log.messages[w.n];
    const tone = this.log.waitTone(w);
    const who = element("strong", "", `@${m.from} waits for ${owing(w)}`);
    return this.card(w.n, tone, [who, tag(w.state, tone)], [`${m.act} #${m.id}`, w.timing].filter(Boolean).join(" · "), inBrief(w.objections));
  }

  /** @param {Failure} f */
  failureCard(f) {
    const m = this.log.messages[f.n], cause = this.log.messages[f.cause];
    const line = [element("strong", "", `@${m.from} to ${agentName(m.to)}`), this.idOf(f.n), tag(m.act, "bad")];
    const reason = inBrief(cause.objections) || (cause.prose ?? cause.label);
    return this.card(f.cause, "bad", line, f.cause === f.n ? "" : `The first cause is #${cause.id}, from @${cause.from}`, reason);
  }

  /** @param {Finding} f @param {boolean} linked */
  findingCard(f, linked) {
    const line = [element("strong", "", f.code), f.n < 0 ? f.place ?? "" : this.idOf(f.n), tag(f.level, findingTone(f))];
    return this.card(linked ? f.n : -1, findingTone(f), line, f.text, linked && f.n >= 0 ? "" : f.help ?? "");
  }
}

/** @param {Objection} o */
function objectionCard(o) {
  const reasons = (o.reasons ?? []).map((reason) => element("span", "dim", reason));
  return element("div", "card bad", element("strong", "", capitalized(o.headline)), element("span", "", o.gloss ?? ""), ...reasons);
}

/** @param {number} n @param {string} hash @returns {Promise<Message>} */
async function fetchMessage(n, hash) {
  const response = await fetch(relayURL(`view/messages/${n + 1}`), { signal: AbortSignal.timeout(REQUEST_MS) });
  if (!response.ok) throw new Error(await faultOf(response));
  const whole = await response.json();
  if (whole.hash !== hash) throw new Error("the relay no longer has this message");
  return whole;
}

/**
 * A titled list, or nothing if there are no items.
 * @template Item
 * @param {"h2" | "h3"} heading @param {string} title @param {Item[]} items @param {(item: Item) => HTMLElement} draw
 * @returns {HTMLElement[]}
 */
function section(heading, title, items, draw) {
  if (items.length === 0) return [];
  const cards = items.slice(0, LISTED).map(draw);
  const list = element("ul", "", ...cards.map((card, i) => keyed(card.dataset.n ?? "item " + i, element("li", "", card))));
  const made = keyed(title, element("section", "", element(heading, "title", title), list));
  if (items.length > LISTED) made.append(element("p", "more", `and ${figure(items.length - LISTED)} more`));
  return [made];
}

/** @param {string} title @param {string} text */
function encoding(title, text) {
  const shown = element("pre", "", text), copy = element("button", "", "Copy");
  shown.dataset.encoding = title;
  copy.ariaLabel = "Copy " + title;
  copy.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(shown); // no clipboard over plain HTTP
      copy.textContent = "Selected";
    }
  });
  return element("section", "", element("h3", "title", title, copy), shown);
}
