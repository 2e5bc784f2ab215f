// The verdict, the summary of what is open, and the details of one message.

const LISTED = 50; // in one section; the filters reach the rest
const NAMED_IN_CYCLE = 6;

class Panels {
  /** @param {Log} log @param {(n: number) => void} onPick @param {() => void} onClose */
  constructor(log, onPick, onClose) {
    this.log = log;
    this.onPick = onPick;
    this.onClose = onClose;
  }

  /** Why nothing moves, in a line. @returns {[Tone, string, string]} */
  verdict() {
    const { messages, waits, standing: { open, cycles, failures, findings } } = this.log;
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
    const [tone, headline, reason] = this.verdict();
    const verdict = byId("verdict");
    verdict.className = tone;
    if (verdict.textContent !== `${headline} ${reason}`) verdict.replaceChildren(element("strong", "", headline), " " + reason);
    const remarks = findings.filter((f) => !f.pending).sort((a, b) => a.level.localeCompare(b.level));
    const sections = [
      ...cycles.slice(0, LISTED).map((cycle) => section("h2", "Deadlock", cycle, (w) => this.waitCard(w))),
      section("h2", "Overdue", open.filter((w) => w.overdue && !deadlocked.has(w.n)), (w) => this.waitCard(w)),
      section("h2", "Waiting", open.filter((w) => !w.overdue && !deadlocked.has(w.n)), (w) => this.waitCard(w)),
      section("h2", "Failures", failures, (f) => this.failureCard(f)),
      section("h2", "Findings", remarks, (f) => this.findingCard(f, true)),
    ].flat();
    if (sections.length === 0) sections.push(element("p", "dim", "Nothing needs attention. Pick a message to see its encodings and hash."));
    if (now) sections.push(element("p", "more", "Ages and deadlines as of " + now));
    refill(byId("summary"), sections);
  }

  /** @param {number} n */
  showDetails(n) {
    const { messages, waits, findings } = this.log, m = messages[n];
    const close = element("button", "", "Close");
    close.addEventListener("click", this.onClose);
    /** @param {(other: Message) => boolean | undefined} links */
    const those = (links) => messages.flatMap((other, i) => (links(other) ? [i] : []));
    /** @param {number} other */
    const card = (other) => this.messageCard(other);
    refill(byId("details"), [
      element("h2", "", tag(m.act, toneOf(m)), "#" + m.id, close),
      element("p", "sentence", m.english),
      ...section("h3", "Open", waits.get(n) ?? [], (w) => this.waitCard(w)),
      ...section("h3", "Findings", findings.get(n) ?? [], (f) => this.findingCard(f, false)),
      ...section("h3", "In reply to", m.parent < 0 ? [] : [m.parent], card),
      ...section("h3", "Cites", m.cites ?? [], card),
      ...section("h3", "Replies", those((other) => other.parent === n), card),
      ...section("h3", "Cited by", those((other) => other.cites?.includes(n)), card),
      encoding("Canonical text", m.text),
      encoding("SHA-256", m.hash),
      encoding("Dense text", m.dense),
      encoding("JSON", m.json),
      encoding("CBOR", [...atob(m.cbor)].map((byte) => byte.charCodeAt(0).toString(16).padStart(2, "0")).join("")),
    ]);
  }

  /** A card that leads to message n, unless that is -1. @param {number} n @param {Tone} tone @param {(Node | string)[]} line @param {...string} notes */
  card(n, tone, line, ...notes) {
    const card = element(n < 0 ? "div" : "button", "card " + tone, element("span", "line", ...line));
    card.append(...notes.filter(Boolean).map((note) => element("span", "dim", note)));
    if (n >= 0) card.addEventListener("click", () => this.onPick(n));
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
    return this.card(w.n, tone, [who, tag(w.state, tone)], [`${m.act} #${m.id}`, w.timing].filter(Boolean).join(" · "));
  }

  /** @param {Failure} f */
  failureCard(f) {
    const m = this.log.messages[f.n], cause = this.log.messages[f.cause];
    const line = [element("strong", "", `@${m.from} to ${agentName(m.to)}`), this.idOf(f.n), tag(m.act, "bad")];
    return this.card(f.cause, "bad", line, f.cause === f.n ? "" : `The first cause is #${cause.id}, from @${cause.from}`, cause.label);
  }

  /** @param {Finding} f @param {boolean} linked */
  findingCard(f, linked) {
    const line = [element("strong", "", f.code), f.n < 0 ? f.place ?? "" : this.idOf(f.n), tag(f.level, findingTone(f))];
    return this.card(linked ? f.n : -1, findingTone(f), line, f.text, linked && f.n >= 0 ? "" : f.help ?? "");
  }
}

/**
 * A titled list, or nothing if there are no items.
 * @template Item
 * @param {"h2" | "h3"} heading @param {string} title @param {Item[]} items @param {(item: Item) => HTMLElement} draw
 * @returns {HTMLElement[]}
 */
function section(heading, title, items, draw) {
  if (items.length === 0) return [];
  const list = element("ul", "", ...items.slice(0, LISTED).map((item) => element("li", "", draw(item))));
  const made = element("section", "", element(heading, "", title), list);
  if (items.length > LISTED) made.append(element("p", "more", `and ${(items.length - LISTED).toLocaleString("en")} more`));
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
  return element("section", "", element("h3", "", title, copy), shown);
}

/** Replaces a panel's content without taking the keyboard's place away. @param {HTMLElement} panel @param {HTMLElement[]} content */
function refill(panel, content) {
  const focused = [...panel.querySelectorAll("button")].findIndex((button) => button === document.activeElement);
  panel.replaceChildren(...content);
  if (focused >= 0) (panel.querySelectorAll("button")[focused] ?? panel).focus({ preventScroll: true });
}
