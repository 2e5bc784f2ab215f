// Which messages are shown.

/** @typedef {{q: string, agent: string, act: string, conv: string, attention: string}} Choices each is "" if it is not set */

/** @type {Record<string, string>} */
const ESCAPED = { n: " ", r: " ", t: " " };

class Filters {
  search = /** @type {HTMLInputElement} */ (byId("search"));
  attention = /** @type {HTMLInputElement} */ (byId("attention"));
  agent = /** @type {HTMLSelectElement} */ (byId("agent"));
  act = /** @type {HTMLSelectElement} */ (byId("act"));
  conv = /** @type {HTMLSelectElement} */ (byId("conv"));
  /** @type {WeakMap<Message, string>} */ searchable = new WeakMap();

  /** @param {Log} log */
  constructor(log) {
    this.log = log;
  }

  /** @returns {Choices} */
  get() {
    return { q: this.search.value, agent: this.agent.value, act: this.act.value, conv: this.conv.value, attention: this.attention.checked ? "1" : "" };
  }

  /** @param {Choices} choices */
  set(choices) {
    this.search.value = choices.q;
    this.attention.checked = choices.attention !== "";
    this.fillMenus(choices);
  }

  fillMenus(choices = this.get()) {
    const { messages, agents } = this.log;
    offer(this.agent, "All agents", agents, choices.agent);
    offer(this.act, "All acts", messages.map((m) => m.act), choices.act);
    offer(this.conv, "All conversations", messages.map((m) => m.conv ?? ""), choices.conv);
    this.conv.hidden = this.conv.length === 1;
  }

  /** Returns whether a message passes the filters as they are now. @returns {(n: number) => boolean} */
  test() {
    const { q, agent, act, conv, attention } = this.get(), words = q.toLowerCase().split(/\s+/).filter(Boolean);
    // A reply's sentence repeats its request, so sentences count only if no row has the words.
    const inEnglish = words.length > 0 && !this.log.messages.some((_, n) => this.mentions(n, words, false));
    return (n) => {
      const m = this.log.messages[n];
      return (!agent || m.from === agent || m.to === agent || m.to === EVERYONE) && (!act || m.act === act) && (!conv || m.conv === conv) &&
        (!attention || this.log.needsAttention(n)) && (words.length === 0 || this.mentions(n, words, inEnglish));
    };
  }

  /**
   * Looks in what the page says of a message, and in its strings as they read without escapes.
   * @param {number} n @param {string[]} words @param {boolean} inEnglish
   */
  mentions(n, words, inEnglish) {
    const { log } = this, m = log.messages[n];
    const fixed = this.searchable.get(m) ?? [
      m.text, m.text.includes("\\") ? m.text.replace(/\\(.)/g, (_, letter) => ESCAPED[letter] ?? letter) : "", m.label, `@${m.from} → ${agentName(m.to)}`,
      m.attached ? count(m.attached, "file") : "", ...(m.objections ?? []).flatMap((o) => [o.headline, o.gloss, ...(o.reasons ?? [])]),
    ].join(" ").toLowerCase();
    this.searchable.set(m, fixed);
    const changing = [
      ...log.marks(n).map((mark) => mark.text), ...(log.waits.get(n) ?? []).map((w) => "open " + w.state),
      ...(log.findings.get(n) ?? []).map((f) => `${f.level} ${f.code} ${inEnglish ? f.text : ""}`), inEnglish ? m.english : "",
    ].join(" ").toLowerCase();
    return words.every((word) => fixed.includes(word) || changing.includes(word) || (word.length >= 8 && m.hash.startsWith(word)));
  }
}

/** Gives a menu its choices. @param {HTMLSelectElement} menu @param {string} all @param {Iterable<string>} values @param {string} chosen */
function offer(menu, all, values, chosen) {
  const choices = [...new Set(values).add("").add(chosen)].sort(new Intl.Collator("en", { numeric: true }).compare);
  patch(menu, choices.map((value) => keyed(value, new Option(value || all, value))));
  if (menu.value !== chosen) menu.value = chosen;
}
