// The page's address holds its filters and its selection, as in #m=lead.3&agent=db.

const REWRITE_MS = 150; // a browser refuses a page that rewrites its address much more often

/** @typedef {{choices: Choices, selected: number, open: boolean}} Place */

class Address {
  /** @type {string | undefined} a change that waits for its turn */ pending;
  timer = 0;

  /** @param {Log} log */
  constructor(log) {
    this.log = log;
  }

  /** The place that the address names, and the id in it if the log has no such message. @returns {Place & {missing?: string}} */
  read() {
    this.pending = undefined;
    const query = new URLSearchParams(location.hash.slice(1)), id = query.get("m");
    /** @param {string} name */
    const get = (name) => query.get(name) ?? "";
    const choices = { q: get("q"), agent: get("agent"), act: get("act"), conv: get("conv"), attention: get("attention") };
    const n = Number(get("n")) - 1, selected = id === null ? -1 : this.log.messages[n]?.id === id ? n : this.first(id);
    return { choices, selected, open: !query.has("closed"), missing: selected < 0 ? id ?? undefined : undefined };
  }

  /** @param {string} id */
  first(id) {
    return this.log.messages.findIndex((m) => m.id === id);
  }

  /** Notes a place, as a step that Back undoes or else in place of the last. @param {Place} place @param {boolean} step */
  write({ choices, selected, open }, step) {
    const id = this.log.messages[selected]?.id ?? "";
    const message = { m: id, n: id && this.first(id) !== selected ? String(selected + 1) : "", closed: id && !open ? "1" : "" };
    const hash = "#" + new URLSearchParams(Object.entries({ ...message, ...choices }).filter(([, value]) => value !== ""));
    if (step) {
      this.flush();
      if (hash !== (location.hash || "#")) history.pushState(null, "", hash);
      return;
    }
    this.pending = hash;
    if (this.timer === 0) this.flush();
  }

  flush() {
    clearTimeout(this.timer);
    this.timer = 0;
    if (this.pending === undefined) return;
    history.replaceState(null, "", this.pending);
    this.pending = undefined;
    this.timer = setTimeout(() => this.flush(), REWRITE_MS);
  }
}
