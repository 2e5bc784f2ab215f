// Selecting, the keyboard, and the start.

class App {
  log = new Log();
  filters = new Filters(this.log);
  address = new Address(this.log);
  diagram = new Diagram(this.log);
  panels = new Panels(this.log);
  details = byId("details");
  loaded = false; // the log was whole once, and the address was followed
  /** @type {string | undefined} the id in the address, while the log has no such message */ missing;

  constructor() {
    byId("filters").addEventListener("input", () => this.refilter());
    byId("close").addEventListener("click", () => this.close());
    document.addEventListener("click", (event) => {
      const link = event.target instanceof Element ? event.target.closest("[data-n]") : null;
      if (link instanceof HTMLElement) this.open(Number(link.dataset.n));
    });
    document.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.press(event.key, event.target)) event.preventDefault();
    });
    addEventListener("popstate", () => this.loaded && this.restore());
  }

  /** @param {Update} update @returns {"more" | "news" | "idle"} */
  apply(update) {
    const { log, diagram } = this, following = IS_LIVE && diagram.follows();
    if (update.first === 0 && log.messages.length > 0) this.startAgain(update.messages.length > 0);
    log.apply(update);
    this.panels.showSummary();
    if (log.more > 0 && update.first > 0) return "more";
    const days = [...log.days].sort(), span = days.length > 1 ? `${days[0]} to ${days.at(-1)}` : days[0];
    byId("counts").textContent = [count(log.messages.length, "message"), count(log.agents.size, "agent"), span].filter(Boolean).join(" · ");
    this.filters.fillMenus();
    this.filter();
    if (log.more > 0) return "more";
    if (!this.loaded || (this.missing !== undefined && this.address.first(this.missing) >= 0)) {
      this.loaded = true;
      diagram.seen = log.messages.length;
      this.restore();
      if (IS_LIVE && diagram.selected < 0) diagram.scrollToEnd();
    } else if (following) {
      diagram.scrollToEnd();
    }
    if (!this.details.hidden) this.panels.showDetails(diagram.selected);
    return update.messages.length > 0 ? "news" : "idle";
  }

  /** Forgets a conversation that the relay no longer has. @param {boolean} replaced */
  startAgain(replaced) {
    Object.assign(this.diagram, { selected: -1, seen: Infinity });
    this.details.hidden = true;
    this.loaded = false;
    this.remember(false);
    if (replaced) showBanner(byId("notice"), "warn", "This is a new conversation.", "The relay no longer has the messages that stood here.");
  }

  /** Shows the messages that pass the filters, and the selected one in any case. */
  filter() {
    const passes = this.filters.test(), { selected } = this.diagram, total = this.log.messages.length;
    const passing = [...this.log.messages.keys()].filter(passes), extra = selected >= 0 && !passes(selected);
    this.diagram.show(extra ? [...passing, selected].sort((a, b) => a - b) : passing);
    byId("shown").textContent = passing.length === total ? "" : `${figure(passing.length)} of ${figure(total)}${extra ? ", and the selected one" : ""}`;
    byId("empty").hidden = this.diagram.shown.length > 0 || total === 0;
  }

  /** Follows a change of the filters, which ends a selection that does not pass them. */
  refilter() {
    const { diagram } = this;
    if (diagram.selected >= 0 && !this.filters.test()(diagram.selected)) diagram.selected = -1;
    diagram.view.scrollTop = 0;
    this.filter();
    this.showSelection();
    this.remember(false);
  }

  showSelection() {
    const { selected } = this.diagram;
    if (selected < 0) this.details.hidden = true;
    else this.diagram.reveal();
    if (!this.details.hidden) this.panels.showDetails(selected);
  }

  /** @param {boolean} step whether Back should return to where the page was */
  remember(step) {
    if (this.missing !== undefined) showBanner(byId("notice"), "plain", "", "");
    this.missing = undefined;
    this.address.write({ choices: this.filters.get(), selected: this.diagram.selected, open: !this.details.hidden }, step);
  }

  /** Goes where the address says. */
  restore() {
    const { choices, selected, open, missing } = this.address.read();
    if (missing !== this.missing) showBanner(byId("notice"), "warn", missing === undefined ? "" : "No such message.", `The address names #${missing}.`);
    this.missing = missing;
    this.filters.set(choices);
    this.diagram.selected = selected;
    this.details.hidden = !open;
    this.filter();
    this.showSelection();
  }

  /** Selects a message, even one that the filters hide. @param {number | undefined} n @param {boolean} step */
  select(n, step) {
    if (n === undefined || n < 0) return;
    const { diagram } = this, before = diagram.selected, passes = this.filters.test();
    diagram.selected = n;
    if (!diagram.rowOf.has(n) || (before >= 0 && !passes(before))) this.filter();
    this.showSelection();
    this.remember(step);
  }

  /** @param {number} n */
  open(n) {
    const fromPanel = document.activeElement?.closest("aside");
    this.details.hidden = false;
    this.select(n, true);
    if (fromPanel) this.details.focus();
  }

  close() {
    this.details.hidden = true;
    this.diagram.heldAt = -1;
    this.diagram.view.focus();
    this.remember(false);
  }

  /** Reports whether the key had a meaning. @param {string} key @param {EventTarget | null} target */
  press(key, target) {
    const { search } = this.filters, { view } = this.diagram;
    const inPanel = target instanceof Element && target.closest("aside") !== null;
    if (target === search && key === "Enter") {
      this.select(this.diagram.shown[0], false);
      view.focus();
    } else if (key === "Escape" && (target !== search || search.value === "")) {
      this.close();
    } else if (target === search || target instanceof HTMLSelectElement) {
      return false;
    } else if (key === "/") {
      search.select();
    } else if (key === "Enter" && (target === view || target === document.body) && this.diagram.shown.length > 0) {
      this.open(this.diagram.selected < 0 ? this.diagram.shown[0] : this.diagram.selected);
      this.details.focus();
    } else if (!(inPanel && key.startsWith("Page")) && this.move(key)) { // the page keys scroll a panel
      (inPanel && !this.details.hidden ? this.details : view).focus({ preventScroll: true });
    } else {
      return false;
    }
    return true;
  }

  /** The keys that move the selection. @param {string} key */
  move(key) {
    const { shown, selected, rowOf, view, layout } = this.diagram;
    const top = Math.ceil(view.scrollTop / layout.row), page = Math.max(1, Math.floor((view.clientHeight - layout.head) / layout.row) - 1);
    const row = rowOf.get(selected) ?? top - 1;
    /** @param {number} to */
    const go = (to) => this.select(shown[Math.max(0, Math.min(to, shown.length - 1))], false);
    switch (key) {
      case "ArrowDown": case "j": go(row + 1); break;
      case "ArrowUp": case "k": go(row - 1); break;
      case "PageDown": go(row + page); break;
      case "PageUp": go(row - page); break;
      case "Home": go(0); break;
      case "End": go(shown.length); break;
      case "r": this.select(this.log.messages[selected]?.parent, true); break;
      case "n": this.select(shown.find((n) => n > selected && this.log.needsAttention(n)), false); break;
      case "p": this.select(shown.findLast((n) => (n < selected || selected < 0) && this.log.needsAttention(n)), false); break;
      default: return false;
    }
    return true;
  }
}

function start() {
  const app = new App(), { log } = app;
  offerThemes();
  app.apply(JSON.parse(byId("data").textContent ?? ""));
  if (!IS_LIVE) return;
  Object.assign(byId("home"), { href: relayURL("../../"), title: "All conversations, and what waits for people" });
  new Poller({
    address: () => relayURL(`view/next?after=${log.messages.length}&epoch=${log.epoch}&mark=${log.mark}`),
    apply: (/** @type {Update} */ update) => app.apply(update),
    status: () => (log.absence() ? [log.absence() === "deleted" ? "deleted" : "not found", "warn"] : ["live", "good"]),
  }).run();
}

start();
