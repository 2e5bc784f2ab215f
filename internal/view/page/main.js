// The filters, the keyboard, and the start.

class Filters {
  search = /** @type {HTMLInputElement} */ (byId("search"));
  attention = /** @type {HTMLInputElement} */ (byId("attention"));
  agent = /** @type {HTMLSelectElement} */ (byId("agent"));
  act = /** @type {HTMLSelectElement} */ (byId("act"));
  conv = /** @type {HTMLSelectElement} */ (byId("conv"));

  /** @param {Log} log */
  constructor(log) {
    this.log = log;
  }

  refreshChoices() {
    const { messages, agents } = this.log;
    offer(this.agent, "All agents", agents);
    offer(this.act, "All acts", messages.map((m) => m.act));
    offer(this.conv, "All conversations", messages.flatMap((m) => m.conv ?? []));
    this.conv.hidden = this.conv.length === 1;
  }

  clear() {
    this.search.value = this.agent.value = this.act.value = this.conv.value = "";
    this.attention.checked = false;
  }

  /** The messages that pass. */
  passing() {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const agent = this.agent.value, act = this.act.value, conv = this.conv.value, attention = this.attention.checked;
    return this.log.messages.flatMap((m, n) => {
      const passes = (!agent || m.from === agent || m.to === agent) && (!act || m.act === act) && (!conv || m.conv === conv) &&
        (!attention || this.log.needsAttention(n)) && (words.length === 0 || this.mentions(n, words));
      return passes ? [n] : [];
    });
  }

  /** @param {number} n @param {string[]} words */
  mentions(n, words) {
    const m = this.log.messages[n];
    const text = [m.text, ...(this.log.findings.get(n) ?? []).map((f) => f.code)].join(" ").toLowerCase();
    return words.every((word) => text.includes(word) || (word.length >= 8 && m.hash.startsWith(word)));
  }
}

/** Gives a menu its choices, leaving it alone if they are the same. @param {HTMLSelectElement} menu @param {string} all @param {string[]} values */
function offer(menu, all, values) {
  const choices = ["", ...[...new Set(values)].sort()], chosen = menu.value;
  if (menu.length === choices.length && choices.every((value, i) => menu.options[i].value === value)) return;
  menu.replaceChildren();
  for (const value of choices) menu.add(new Option(value || all, value, false, value === chosen));
}

class App {
  log = new Log();
  filters = new Filters(this.log);
  diagram = new Diagram(this.log, (n) => this.open(n));
  panels = new Panels(this.log, (n) => this.open(n), () => this.close());
  details = byId("details");

  constructor() {
    byId("filters").addEventListener("input", () => {
      this.diagram.view.scrollTop = 0;
      this.filter();
      if (this.diagram.selected >= 0) this.diagram.select(this.diagram.selected);
    });
    document.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.press(event.key, event.target)) event.preventDefault();
    });
  }

  /** @param {Update} update */
  apply(update) {
    const { log, diagram } = this;
    const following = update.first > 0 && update.messages.length > 0 && diagram.atEnd() && this.details.hidden;
    const before = log.fingerprint();
    if (diagram.selected >= update.first) diagram.selected = -1;
    log.apply(update);
    this.panels.showSummary();
    if (log.fingerprint() === before) return; // a screen reader would say the selected row again
    byId("counts").textContent = `${count(log.messages.length, "message")} · ${count(log.agents.length, "agent")}`;
    this.filters.refreshChoices();
    this.filter();
    if (!this.details.hidden) this.panels.showDetails(diagram.selected);
    if (following) diagram.view.scrollTop = diagram.view.scrollHeight;
  }

  filter() {
    const shown = this.filters.passing(), total = this.log.messages.length;
    this.diagram.show(shown);
    if (this.diagram.selected < 0) this.details.hidden = true;
    byId("shown").textContent = shown.length === total ? "" : `${shown.length.toLocaleString("en")} of ${total.toLocaleString("en")}`;
    byId("empty").hidden = shown.length > 0 || total === 0;
    byId("empty").textContent = "No message passes these filters.";
  }

  /** Selects a message, even one that the filters hide. @param {number | undefined} n */
  select(n) {
    if (n === undefined || n < 0) return;
    if (!this.diagram.rowOf.has(n)) {
      this.filters.clear();
      this.filter();
    }
    this.diagram.select(n);
    if (!this.details.hidden) this.panels.showDetails(n);
  }

  /** @param {number} n */
  open(n) {
    const fromPanel = document.activeElement?.closest("aside");
    this.details.hidden = false;
    this.select(n);
    this.details.scrollTop = 0;
    if (fromPanel) this.details.focus();
  }

  close() {
    this.details.hidden = true;
    this.diagram.view.focus();
  }

  /** Reports whether the key had a meaning. @param {string} key @param {EventTarget | null} target */
  press(key, target) {
    const { search } = this.filters;
    if (target === search && key === "Enter") {
      this.select(this.diagram.shown[0]);
      this.diagram.view.focus();
    } else if (target === search ? key === "Escape" && search.value === "" : key === "Escape") {
      this.close();
    } else if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) {
      return false;
    } else if (key === "/") {
      search.select();
    } else if ((target === this.diagram.view || target === document.body) && this.move(key)) {
      if (key !== "Enter") this.diagram.view.focus();
    } else {
      return false;
    }
    return true;
  }

  /** The keys of the diagram. @param {string} key */
  move(key) {
    const { shown, selected, rowOf, view } = this.diagram;
    const row = rowOf.get(selected) ?? -1, page = Math.max(1, Math.floor(view.clientHeight / ROW) - 2);
    /** @param {number} to */
    const go = (to) => this.select(shown[Math.max(0, Math.min(to, shown.length - 1))]);
    switch (key) {
      case "ArrowDown": case "j": go(row + 1); break;
      case "ArrowUp": case "k": go(row - 1); break;
      case "PageDown": go(row + page); break;
      case "PageUp": go(row - page); break;
      case "Home": go(0); break;
      case "End": go(shown.length); break;
      case "r": this.select(this.log.messages[selected]?.parent); break;
      case "n": this.select(shown.find((n) => n > selected && this.log.needsAttention(n))); break;
      case "p": this.select(shown.findLast((n) => n < selected && this.log.needsAttention(n))); break;
      case "Enter":
        if (shown.length === 0) return false;
        this.open(shown[Math.max(row, 0)]);
        this.details.focus();
        break;
      default: return false;
    }
    return true;
  }
}

/** The page follows the system's theme until the button is pressed. */
function offerThemes() {
  const button = byId("theme"), system = matchMedia("(prefers-color-scheme: dark)"), root = document.documentElement;
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const label = () => {
    button.textContent = isDark() ? "Light" : "Dark";
    button.ariaLabel = button.textContent + " theme";
  };
  button.addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    label();
  });
  system.addEventListener("change", label);
  label();
}

function start() {
  /** @type {{live: boolean, update: Update}} */
  const data = JSON.parse(byId("data").textContent ?? "");
  const app = new App();
  offerThemes();
  app.apply(data.update);
  if (data.live) follow(app.log, (update) => app.apply(update));
}

start();
