// The sequence diagram. Only the rows, lanes and bars near the viewport are in the document.

const ROW = 42;
const HEAD = 42;
const MIN_LANE = 124;
const SPARE_ROWS = 24; // drawn above and below the viewport
const BAR_SLOTS = 4; // bars side by side on one lane
const BAR_PITCH = 8;
const MARKS_SHOWN = 3;
const ARROW_Y = 30; // within a row

/**
 * A Bar runs down the lane of the agent that owes an answer, from the request to the reply, or to the end.
 * @typedef {{lane: number, first: number, last: number, slot: number, style: string}} Bar
 */

/**
 * @template {HTMLElement} E
 * @param {E} node @param {Partial<Record<"left" | "top" | "width" | "height", number>>} box
 */
function place(node, box) {
  for (const [side, pixels] of Object.entries(box)) node.style.setProperty(side, pixels + "px");
  return node;
}

class Diagram {
  view = byId("diagram");
  /** @type {number[]} the messages that pass the filters */ shown = [];
  /** @type {Map<number, number>} */ rowOf = new Map();
  /** @type {string[]} */ lanes = [];
  /** @type {Map<string, number>} */ laneOf = new Map();
  /** @type {Map<string, Wait[]>} */ owed = new Map();
  /** @type {Bar[]} */ bars = [];
  /** @type {Map<number, HTMLElement>} the rows in the document */ drawn = new Map();
  selected = -1;
  gutter = 0;
  laneWidth = 0;

  /** @param {Log} log @param {(n: number) => void} onPick */
  constructor(log, onPick) {
    this.log = log;
    this.view.addEventListener("scroll", () => this.draw(), { passive: true });
    this.view.addEventListener("click", (event) => {
      const row = event.target instanceof Element ? event.target.closest(".row") : null;
      if (row instanceof HTMLElement) onPick(Number(row.dataset.n));
    });
    new ResizeObserver(() => this.measure()).observe(this.view);
  }

  /** @param {number[]} shown */
  show(shown) {
    const { messages, agents, standing } = this.log;
    const used = new Set(shown.flatMap((n) => [messages[n].from, messages[n].to]));
    this.shown = shown;
    this.rowOf = new Map(shown.map((n, row) => [n, row]));
    this.lanes = [...agents, EVERYONE].filter((name) => used.has(name));
    this.laneOf = new Map(this.lanes.map((name, lane) => [name, lane]));
    this.owed = Map.groupBy(standing.open, (w) => w.to);
    this.bars = this.layOutBars();
    if (!this.rowOf.has(this.selected)) this.selected = -1;
    this.measure();
  }

  layOutBars() {
    /** @type {Map<string, Bar>} */
    const bars = new Map();
    /** @param {number} n @param {string} agent @param {number} last @param {string} style */
    const add = (n, agent, last, style) => {
      const first = this.rowOf.get(n), lane = this.laneOf.get(agent);
      if (first !== undefined && lane !== undefined) bars.set(`${n} ${lane}`, { lane, first, last, slot: 0, style });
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
    const busyUntil = this.lanes.map(() => Array(BAR_SLOTS).fill(-1));
    for (const bar of ordered) {
      const slots = busyUntil[bar.lane];
      const free = slots.findIndex((last) => last < bar.first);
      bar.slot = free < 0 ? BAR_SLOTS - 1 : free;
      slots[bar.slot] = Math.max(slots[bar.slot], bar.last);
    }
    return ordered;
  }

  measure() {
    const room = this.view.clientWidth;
    this.gutter = room < 600 ? 84 : 112;
    this.laneWidth = Math.max(MIN_LANE, Math.floor((room - this.gutter) / Math.max(this.lanes.length, 1)));
    const sizes = { row: ROW, head: HEAD, gutter: this.gutter, lane: this.laneWidth, width: this.width(), room };
    for (const [name, pixels] of Object.entries(sizes)) this.view.style.setProperty("--" + name, pixels + "px");
    place(byId("canvas"), { height: (this.shown.length + 0.5) * ROW });
    this.redraw();
  }

  width() {
    return Math.max(this.view.clientWidth, this.gutter + this.lanes.length * this.laneWidth);
  }

  /** The middle of an agent's lane. @param {string} agent */
  x(agent) {
    return this.gutter + Math.round(((this.laneOf.get(agent) ?? 0) + 0.5) * this.laneWidth);
  }

  atEnd() {
    return this.view.scrollTop + this.view.clientHeight >= this.view.scrollHeight - ROW;
  }

  /** Selects a shown message and scrolls to it. @param {number} n */
  select(n) {
    const { view } = this, m = this.log.messages[n];
    const y = (this.rowOf.get(n) ?? 0) * ROW, room = view.clientHeight - HEAD;
    const nearest = Math.min(y, Math.max(view.scrollTop, y + ROW - room));
    view.scrollTop = Math.abs(nearest - view.scrollTop) > 2 * ROW ? y - (room - ROW) / 2 : nearest;
    const left = Math.min(this.x(m.from), this.x(m.to)) - this.laneWidth / 2 - this.gutter;
    if (left < view.scrollLeft || left + this.gutter + 2 * this.laneWidth > view.scrollLeft + view.clientWidth) view.scrollLeft = left;
    this.selected = n;
    this.draw();
  }

  redraw() {
    this.drawn.clear();
    byId("rows").replaceChildren();
    this.draw();
  }

  draw() {
    const { scrollTop, scrollLeft, clientHeight, clientWidth } = this.view;
    const first = Math.max(0, Math.floor(scrollTop / ROW) - SPARE_ROWS);
    const end = Math.ceil((scrollTop + clientHeight) / ROW) + SPARE_ROWS;
    const firstLane = Math.max(0, Math.floor(scrollLeft / this.laneWidth) - 2);
    const lanes = this.lanes.slice(firstLane, firstLane + Math.ceil(clientWidth / this.laneWidth) + 4);
    byId("lanes").replaceChildren(...lanes.map((agent) => this.laneHead(agent)));
    this.drawBars(lanes, firstLane, first * ROW, Math.min(end * ROW, byId("canvas").offsetHeight));
    this.drawRows(this.shown.slice(first, end));
  }

  /** @param {string} agent */
  laneHead(agent) {
    const owed = this.owed.get(agent) ?? [];
    const tone = owed.some((w) => this.log.waitTone(w) === "bad") ? "bad" : "warn";
    const box = element("span", "", element("span", "name", agentName(agent)));
    box.title = `${agentName(agent)} owes ${count(owed.length, "answer")}`;
    if (owed.length > 0) box.append(tag(String(owed.length), "solid " + tone));
    return place(element("div", "lane " + tone, box), { left: this.x(agent) - this.laneWidth / 2 });
  }

  /** @param {string[]} lanes @param {number} firstLane @param {number} from @param {number} to in pixels */
  drawBars(lanes, firstLane, from, to) {
    const lines = lanes.map((agent) => place(element("div", "lifeline"), { left: this.x(agent), top: from, height: to - from }));
    /** @type {Map<string, {bar: Bar, top: number, height: number}>} bars that hide one another are drawn once */
    const boxes = new Map();
    for (const bar of this.bars) {
      const top = Math.max(from, bar.first * ROW + ARROW_Y), bottom = Math.min(to, bar.last * ROW + ARROW_Y);
      if (top >= to) break;
      if (bottom > top && lanes[bar.lane - firstLane]) boxes.set([bar.lane, bar.slot, top, bottom].join(), { bar, top, height: bottom - top });
    }
    const bars = [...boxes.values()].map(({ bar, top, height }) =>
      place(element("div", "bar " + bar.style), { left: this.x(this.lanes[bar.lane]) - 3 + bar.slot * BAR_PITCH, top, height }));
    byId("bars").replaceChildren(...lines, ...bars);
  }

  /** Keeps the rows in order, for screen readers, and the selected one wherever it is. @param {number[]} visible */
  drawRows(visible) {
    const wanted = new Set(this.selected < 0 ? visible : [...visible, this.selected].sort((a, b) => a - b));
    for (const [n, row] of this.drawn) {
      if (wanted.has(n)) continue;
      row.remove();
      this.drawn.delete(n);
    }
    const rows = byId("rows"), parent = this.log.messages[this.selected]?.parent;
    let next = rows.firstElementChild;
    for (const n of wanted) {
      const row = this.drawn.get(n) ?? rows.insertBefore(this.row(n), next);
      this.drawn.set(n, row);
      next = row.nextElementSibling;
      row.ariaSelected = String(n === this.selected);
      row.classList.toggle("related", this.selected >= 0 && (n === parent || this.log.messages[n].parent === this.selected));
    }
    if (this.selected < 0) this.view.removeAttribute("aria-activedescendant");
    else this.view.setAttribute("aria-activedescendant", "row-" + this.selected);
  }

  /** @param {number} n */
  row(n) {
    const m = this.log.messages[n], index = this.rowOf.get(n) ?? 0, marks = this.log.marks(n);
    const gutter = element("div", "gutter", element("span", "id", "#" + m.id), element("span", "dim", clockTime(m.at)));
    gutter.title = `#${m.id}${m.conv ? " in " + m.conv : ""}`;
    const row = element("div", "row " + toneOf(m), gutter, this.arrow(m), this.label(m, marks));
    row.id = "row-" + n;
    row.dataset.n = String(n);
    row.role = "option";
    row.ariaLabel = `#${m.id}${marks.map((mark) => ", " + mark.text).join("")}: ${m.english}`;
    row.ariaPosInSet = String(index + 1);
    row.ariaSetSize = String(this.shown.length);
    return place(row, { top: index * ROW });
  }

  /** @param {Message} m */
  arrow(m) {
    const from = this.x(m.from), to = this.x(m.to);
    const shape = from === to ? " self" : to < from ? " back" : "";
    const arrow = element("div", "arrow" + shape + (m.reply ? " reply" : ""));
    return place(arrow, { left: Math.min(from, to) + (to < from ? 4 : 0), width: from === to ? 36 : Math.abs(to - from) - 4 });
  }

  /** It starts over the arrow, and slides to stay in sight. @param {Message} m @param {Mark[]} marks */
  label(m, marks) {
    const label = element("div", "label", tag(m.act, toneOf(m)));
    label.append(...marks.slice(0, MARKS_SHOWN).map((mark) => tag(mark.text, mark.loud ? "solid " + mark.tone : mark.tone)));
    if (this.width() > this.view.clientWidth) label.append(element("span", "dim", `${m.from}→${m.to}`));
    if (m.reply) label.append(element("span", "dim", "^" + m.reply));
    label.append(element("span", "body", m.label));
    const indent = place(element("div", ""), { width: Math.min(this.x(m.from), this.x(m.to)) + 4 - this.gutter });
    return element("div", "track", indent, label);
  }
}

/** The time of day of an instant, as it was written. @param {string | undefined} instant */
function clockTime(instant) {
  return instant?.match(/T([\d:]+)/)?.[1] ?? "";
}
