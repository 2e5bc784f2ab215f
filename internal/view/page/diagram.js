// The sequence diagram. Only the rows and bars near the viewport are in the document.

const SPARE_ROWS = 12; // drawn above and below the viewport
const BAR_SLOTS = 4; // bars side by side on one lane
const BAR_PITCH = 8;
const MARKS_SHOWN = 3;
const MIN_LABEL = 420; // a label starts left of its arrow rather than get less room

/**
 * A Bar runs down the lane of the agent that owes an answer, from the request to the reply, or to the end.
 * @typedef {{agent: string, first: number, last: number, slot: number, style: string}} Bar
 */

/**
 * @template {HTMLElement} E
 * @param {E} node @param {Partial<Record<"left" | "top" | "width" | "height" | "max-width", number>>} box
 */
function place(node, box) {
  for (const [side, pixels] of Object.entries(box)) node.style.setProperty(side, pixels + "px");
  return node;
}

class Diagram {
  view = byId("diagram");
  unseen = byId("unseen");
  /** @type {number[]} the messages that pass the filters */ shown = [];
  /** @type {Map<number, number>} */ rowOf = new Map();
  /** @type {string[]} */ lanes = [];
  /** @type {Map<string, Wait[]>} */ owed = new Map();
  /** @type {Bar[]} */ bars = [];
  longest = { id: 0, time: 0 };
  layout = new Layout([], 0, this.longest);
  height = 0; // of the viewport, when it was last measured
  selected = -1;
  seen = Infinity; // messages from this one on are new, and were never in view
  heldAt = -1; // the scroll position of a selection; there the diagram does not follow

  /** @param {Log} log */
  constructor(log) {
    this.log = log;
    this.view.addEventListener("scroll", () => this.draw(), { passive: true });
    this.unseen.addEventListener("click", () => this.scrollToEnd());
    new ResizeObserver(() => {
      const following = IS_LIVE && this.follows(), held = this.view.scrollTop === this.heldAt;
      this.measure();
      if (following) this.scrollToEnd();
      else if (held && this.selected >= 0) this.reveal();
    }).observe(this.view);
  }

  /** @param {number[]} shown */
  show(shown) {
    const { log } = this, used = new Set();
    this.longest = { id: 0, time: 0 };
    for (const n of shown) {
      const m = log.messages[n];
      used.add(m.from).add(m.to);
      this.longest.id = Math.max(this.longest.id, m.id.length);
      this.longest.time = Math.max(this.longest.time, log.time(m).length);
    }
    this.shown = shown;
    this.rowOf = new Map(shown.map((n, row) => [n, row]));
    this.lanes = [...log.agents, EVERYONE].filter((name) => used.has(name));
    this.bars = this.layOutBars();
    this.measure();
  }

  layOutBars() {
    this.owed = Map.groupBy(this.log.standing.open, (w) => w.to);
    /** @type {Map<string, Bar>} */
    const bars = new Map();
    /** @param {number} n @param {string} agent @param {number} last @param {string} style */
    const add = (n, agent, last, style) => {
      const first = this.rowOf.get(n);
      if (first !== undefined) bars.set(`${n} ${agent}`, { agent, first, last, slot: 0, style });
    };
    this.shown.forEach((n, row) => {
      const m = this.log.messages[n], agent = this.log.answerer(m);
      if (agent) add(m.parent, agent, row, "closed request");
    });
    for (const [agent, waits] of this.owed) { // they all run to the end, so the first of each kind stands for the rest
      const inOrder = waits.filter((w) => this.rowOf.has(w.n)).sort((a, b) => a.n - b.n);
      for (const [tone, [first]] of Map.groupBy(inOrder, (w) => this.log.waitTone(w))) add(first.n, agent, Infinity, "open " + tone);
    }
    const ordered = [...bars.values()].sort((a, b) => a.first - b.first);
    for (const onLane of Map.groupBy(ordered, (bar) => bar.agent).values()) {
      const busyUntil = Array(BAR_SLOTS).fill(-1);
      for (const bar of onLane) {
        const free = busyUntil.findIndex((last) => last < bar.first);
        bar.slot = free < 0 ? BAR_SLOTS - 1 : free;
        busyUntil[bar.slot] = Math.max(busyUntil[bar.slot], bar.last);
      }
    }
    return ordered;
  }

  measure() {
    const { view } = this, before = this.layout.row, topRow = view.scrollTop / before;
    const { kind, tall, row, head, margin } = (this.layout = new Layout(this.lanes, view.clientWidth, this.longest));
    view.className = kind + (tall ? " tall" : "");
    for (const [name, pixels] of Object.entries({ row, head, margin })) view.style.setProperty("--" + name, pixels + "px");
    place(byId("canvas"), { height: (this.shown.length + 0.25) * row });
    if (row !== before) view.scrollTop = topRow * row;
    this.height = view.clientHeight;
    this.draw();
  }

  /** Whether new messages should scroll into view: the end was in view when last measured, and nothing was selected there. */
  follows() {
    const { scrollTop, scrollHeight, clientHeight } = this.view;
    return scrollTop !== this.heldAt && scrollTop + Math.max(clientHeight, this.height) >= scrollHeight - this.layout.row / 2;
  }

  scrollToEnd() {
    this.heldAt = -1;
    this.view.scrollTop = this.view.scrollHeight;
    this.draw();
  }

  /** Scrolls to the selected message. */
  reveal() {
    const { view, layout: { row, head } } = this;
    const y = (this.rowOf.get(this.selected) ?? 0) * row, room = view.clientHeight - head;
    const nearest = Math.min(y, Math.max(view.scrollTop, y + row - room));
    view.scrollTop = Math.abs(nearest - view.scrollTop) > 2 * row ? y - (room - row) / 2 : nearest;
    this.heldAt = view.scrollTop;
    this.draw();
  }

  draw() {
    const { scrollTop, clientHeight } = this.view, { row, head, x } = this.layout;
    const first = Math.max(0, Math.floor(scrollTop / row) - SPARE_ROWS), end = Math.round((scrollTop + clientHeight - head) / row);
    const m = this.log.messages[this.selected];
    /** @param {string} agent */
    const related = (agent) => (agent === m?.from || agent === m?.to ? " related" : "");
    patch(byId("lanes"), [...x].map(([agent, left]) => place(this.laneHead(agent, related(agent)), { left })));
    patch(byId("bars"), [
      ...[...x].map(([agent, left]) => place(element("div", "lifeline" + related(agent)), { left })),
      ...this.barsBetween(first * row, Math.min((end + SPARE_ROWS) * row, byId("canvas").offsetHeight)),
    ]);
    // The rows stand in order, for screen readers, and the selected one is there wherever it is.
    const rows = new Set(this.shown.slice(first, end + SPARE_ROWS));
    if (this.rowOf.has(this.selected)) rows.add(this.selected);
    patch(byId("rows"), [...rows].sort((a, b) => a - b).map((n) => this.row(n)));
    if (this.selected < 0) this.view.removeAttribute("aria-activedescendant");
    else this.view.setAttribute("aria-activedescendant", "row-" + this.selected);
    this.countUnseen(end);
  }

  /** @param {number} end the first row below the viewport */
  countUnseen(end) {
    const { shown } = this;
    this.seen = Math.max(this.seen, (shown[Math.min(end, shown.length) - 1] ?? -1) + 1);
    const unseen = shown.length - 1 - shown.findLastIndex((n) => n < this.seen);
    this.unseen.hidden = unseen === 0;
    patch(this.unseen, [new Text(count(unseen, "new message") + " ↓")]);
  }

  /** @param {string} agent @param {string} style */
  laneHead(agent, style) {
    const owed = this.owed.get(agent) ?? [];
    const tone = owed.some((w) => this.log.waitTone(w) === "bad") ? "bad" : "warn";
    const head = element("div", "lane " + tone + style, element("span", "name", this.layout.laneName(agent)));
    head.title = `${agentName(agent)} owes ${count(owed.length, "answer")}`;
    if (owed.length > 0) head.append(tag(String(owed.length), "solid " + tone));
    return head;
  }

  /** @param {number} from @param {number} to in pixels */
  barsBetween(from, to) {
    const { row, arrowY, x, barSlots } = this.layout;
    /** @type {Map<string, HTMLElement>} bars that hide one another are drawn once */
    const boxes = new Map();
    for (const bar of x.size > 0 ? this.bars : []) {
      const top = Math.max(from, bar.first * row + arrowY + 1), bottom = Math.min(to, bar.last * row + arrowY + 1), middle = x.get(bar.agent);
      if (top >= to) break;
      if (bottom <= top || middle === undefined) continue;
      const left = middle - 3 + Math.min(bar.slot, barSlots - 1) * BAR_PITCH, key = [left, top, bottom, bar.style].join();
      if (!boxes.has(key)) boxes.set(key, place(element("div", "bar " + bar.style), { left, top, height: bottom - top }));
    }
    return [...boxes.values()];
  }

  /** @param {number} n */
  row(n) {
    const { log, layout, selected } = this, m = log.messages[n], index = this.rowOf.get(n) ?? 0, marks = log.marks(n);
    const id = element("span", "id", layout.id(m));
    id.title = `#${m.id}${m.conv ? " in " + m.conv : ""}`;
    const related = selected >= 0 && (n === log.messages[selected].parent || m.parent === selected);
    const row = element("div", "row " + toneOf(m) + (related ? " related" : ""), element("div", "gutter", id, element("span", "dim", log.time(m))));
    if (layout.kind !== "list") row.append(this.arrow(m));
    if (layout.kind === "sequence") row.append(this.track(m, this.label(m, marks)));
    else row.append(element("span", "route", layout.route(m)), this.label(m, marks));
    row.id = "row-" + n;
    row.dataset.n = String(n);
    row.role = "option";
    row.ariaLabel = `#${m.id}${marks.map((mark) => ", " + mark.text).join("")}: ${m.english}`;
    row.ariaPosInSet = String(index + 1);
    row.ariaSetSize = String(this.shown.length);
    row.ariaSelected = String(n === selected);
    return place(keyed(n, row), { top: index * layout.row });
  }

  /** @param {Message} m */
  ends(m) {
    return [m.from, m.to].map((agent) => this.layout.x.get(agent) ?? 0);
  }

  /** @param {Message} m */
  arrow(m) {
    const [from, to] = this.ends(m), loop = this.layout.kind === "graph" ? 14 : 36;
    const shape = from === to ? " self" : to < from ? " back" : "";
    const arrow = element("div", "arrow" + shape + (m.reply ? " reply" : ""));
    return place(arrow, { top: this.layout.arrowY, left: Math.min(from, to) + (to < from ? 4 : 0), width: from === to ? loop : Math.abs(to - from) - 4 });
  }

  /** Sets a label over its arrow. @param {Message} m @param {HTMLElement} label */
  track(m, label) {
    const { room, margin } = this.layout, left = Math.min(...this.ends(m)) + 10;
    place(label, { "max-width": Math.min(Math.max(room - left, MIN_LABEL), room - margin) - 6 });
    return element("div", "track", place(element("div", ""), { width: left - margin }), label);
  }

  /** @param {Message} m @param {Mark[]} marks */
  label(m, marks) {
    const label = element("div", "label", tag(m.act, toneOf(m)));
    const prose = m.prose ?? (m.act === "no" ? inBrief(m.objections) : ""), body = prose || m.label;
    const narrow = this.layout.room - this.layout.margin < 500; // the body comes first
    label.append(...marks.slice(0, narrow ? 1 : MARKS_SHOWN).map((mark) => tag(mark.text, mark.loud ? "solid " + mark.tone : mark.tone)));
    if (m.attached) label.append(tag(count(m.attached, "file"), "plain"));
    if (m.reply && !(body && (narrow || m.reply.length > 18))) label.append(element("span", "dim", "^" + elide(m.reply, LONGEST_ID)));
    label.append(element("span", prose ? "body prose" : "body", body));
    return label;
  }
}
