// How the diagram fits its width. Nothing ever lies out of view to the side.

const MONO_WIDTH = 7.3; // of a character of an id
const TIME_WIDTH = 6.6; // of a character of a time
const MIN_LANE = 100;
const LANE_PADDING = 52; // around a name, with room for its count
const MIN_PITCH = 16, MAX_PITCH = 26; // of lanes in a graph
const MIN_TEXT = 400; // beside a graph
const SLANT = Math.sin((50 * Math.PI) / 180); // of names over a graph
const LONGEST_LANE_NAME = 26, LONGEST_ID = 30;

/** Cuts the middle out of a text, as names and ids differ most at their ends. @param {string} text @param {number} limit */
function elide(text, limit) {
  const head = Math.ceil((limit - 1) / 3);
  return text.length <= limit ? text : text.slice(0, head) + "…" + text.slice(head + 1 - limit);
}

/** Shortens names to about limit characters, and keeps them apart. @param {string[]} names @param {number} limit @returns {Map<string, string>} */
function abbreviate(names, limit) {
  const short = new Map();
  for (const [elided, alike] of Map.groupBy(names, (name) => elide(name, limit))) {
    let same = 0;
    while (alike.length > 1 && alike.every((name) => name[same] === alike[0][same])) same++;
    const from = Math.max(0, same - Math.floor(limit / 2));
    const parts = alike.map((name) => (from > 0 ? "…" : "") + name.slice(from, from + limit - 2) + (name.length > from + limit - 2 ? "…" : ""));
    const apart = new Set(parts).size === parts.length;
    alike.forEach((name, i) => short.set(name, alike.length === 1 ? elided : apart ? parts[i] : `${elide(name, limit - 3)}~${i + 1}`));
  }
  return short;
}

const ruler = new OffscreenCanvas(1, 1).getContext("2d");

/** The width of a name over a lane. @param {string} name @param {number} size of its font */
function nameWidth(name, size) {
  if (!ruler) return name.length * size;
  ruler.font = `600 ${size}px system-ui, sans-serif`;
  return ruler.measureText(name).width;
}

/**
 * A "sequence" has labels on its arrows. If its lanes do not fit, a "graph" has narrow ones with the
 * text beside them. If those do not fit either, a "list" only names each sender and receiver.
 */
class Layout {
  /** @type {"sequence" | "graph" | "list"} */ kind = "sequence";
  /** @type {Map<string, number>} the middle of each agent's lane */ x = new Map();
  /** @type {Map<string, string>} names in rows */ names = new Map();
  row = 42;
  head = 42;
  arrowY = 29; // within a row
  margin = 0; // left of a row's text
  barSlots = Infinity; // how many bars have room side by side
  tall = false; // sender and receiver have a line of their own
  idLimit = LONGEST_ID;

  /** @param {string[]} lanes @param {number} room @param {{id: number, time: number}} longest in characters */
  constructor(lanes, room, longest) {
    this.room = room;
    this.laneNames = abbreviate(lanes, LONGEST_LANE_NAME);
    const drawable = lanes.length * MIN_PITCH + MIN_TEXT <= room;
    if (!(drawable && this.fitSequence(lanes, longest))) {
      if (drawable) this.fitGraph(lanes);
      else Object.assign(this, { kind: "list", head: 0, margin: 18 });
      this.fitText(lanes, longest);
    }
    this.idNames = abbreviate(lanes, this.idLimit - 6);
  }

  /** @param {string[]} lanes @param {{id: number, time: number}} longest */
  fitSequence(lanes, longest) {
    let left = Math.ceil(22 + Math.max(70, (Math.min(longest.id, LONGEST_ID) + 1) * MONO_WIDTH, longest.time * TIME_WIDTH));
    const widths = lanes.map((agent) => Math.max(MIN_LANE, nameWidth(this.laneName(agent), 13) + LANE_PADDING));
    const spare = (this.room - left - widths.reduce((sum, width) => sum + width, 0)) / Math.max(lanes.length, 1);
    if (spare < 0) return false;
    this.margin = left;
    lanes.forEach((agent, i) => {
      this.x.set(agent, Math.round(left + widths[i] / 2)); // the spare room is to the right, where labels run
      left += widths[i] + spare;
    });
    return true;
  }

  /** @param {string[]} lanes */
  fitGraph(lanes) {
    const pitch = Math.min(MAX_PITCH, Math.floor((this.room - MIN_TEXT) / lanes.length));
    lanes.forEach((agent, i) => this.x.set(agent, 20 + i * pitch));
    const longest = Math.max(...lanes.map((agent) => nameWidth(this.laneName(agent), 12)));
    Object.assign(this, { kind: "graph", head: Math.ceil(20 + (longest + 22) * SLANT), margin: 20 + lanes.length * pitch, barSlots: Math.floor(pitch / 12) });
  }

  /** @param {string[]} lanes @param {{id: number, time: number}} longest */
  fitText(lanes, longest) {
    const columns = Math.floor((this.room - this.margin - 10) / MONO_WIDTH), arrow = "@ → @".length;
    const longestName = lanes.reduce((most, name) => Math.max(most, name.length), 0);
    this.tall = longest.id + 2 * longestName + arrow + longest.time + 4 > columns;
    this.idLimit = Math.max(14, columns - longest.time - 3);
    this.names = abbreviate(lanes, Math.max(8, Math.floor((columns - arrow) / 2)));
    this.row = this.tall ? 62 : 46;
    this.arrowY = this.row / 2 - 1;
  }

  /** @param {string} agent */
  laneName(agent) {
    return agentName(this.laneNames.get(agent) ?? agent);
  }

  /** @param {Message} m */
  route(m) {
    return [m.from, m.to].map((agent) => agentName(this.names.get(agent) ?? agent)).join(" → ");
  }

  /** A message's id, or as much of it as tells it from others. @param {Message} m */
  id(m) {
    if (m.id.length <= this.idLimit || !m.id.startsWith(m.from)) return "#" + elide(m.id, this.idLimit);
    const name = this.idNames.get(m.from) ?? m.from;
    return "#" + name + elide(m.id.slice(m.from.length), Math.max(7, this.idLimit - name.length));
  }
}
