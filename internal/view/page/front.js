// The front page: all conversations, and what waits for people. Its filters stand in the address.

/**
 * @typedef {"running" | "waiting" | "failed" | "done"} State
 * @typedef {object} Row
 * @property {string} name @property {string} label @property {string} subject @property {State} state @property {string} status
 * @property {number} messages @property {string} [first] @property {string} [last] @property {{in: number, out: number}} usage
 * @typedef {object} FrontUpdate
 * @property {string} viewer @property {Record<State, number>} counts @property {Row[]} rows @property {string} older
 * @property {{name: string, waiting: number}[]} people @property {Waiting[]} requests @property {number} waiting
 */

/** @type {Record<State, Tone>} */
const STATE_TONES = { waiting: "warn", running: "request", failed: "bad", done: "good" };

const filters = () => new URLSearchParams(location.hash.slice(1));

/** The page's address with some filters changed. A changed list begins at its top. @param {Record<string, string>} changes */
function addressWith(changes) {
  const wanted = filters();
  for (const [name, value] of Object.entries("as" in changes ? changes : { before: "", ...changes })) {
    if (value) wanted.set(name, value);
    else wanted.delete(name);
  }
  return "#" + wanted;
}

/** @param {string} name @param {string} value @param {string} text @param {number} [total] */
function filterLink(name, value, text, total) {
  const made = keyed(value, link(addressWith({ [name]: value }), text, total === undefined ? "" : element("span", "", " " + figure(total))));
  if ((filters().get(name) ?? "") === value) made.ariaCurrent = "true";
  return made;
}

class FrontPage {
  /** @type {FrontUpdate | undefined} */
  update;
  search = /** @type {HTMLInputElement} */ (byId("search"));
  /** How far the relay's clock is ahead. */
  skew = Date.parse(JSON.parse(byId("data").textContent ?? "")) - Date.now();
  now = () => Date.now() + this.skew;
  poller = new Poller({
    address: () => relayURL("page/next?" + filters()),
    apply: (/** @type {FrontUpdate} */ update) => {
      this.update = update;
      this.draw();
      return "idle";
    },
    status: () => ["live", "good"],
  });
  requests = new Requests(this.now, () => this.poller.hurry());

  start() {
    const follow = () => {
      this.search.value = filters().get("search") ?? "";
      this.draw();
      this.poller.hurry();
    };
    addEventListener("hashchange", follow);
    this.search.addEventListener("input", () => {
      history.replaceState(null, "", addressWith({ search: this.search.value }));
      this.poller.hurry();
    });
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target instanceof HTMLInputElement || event.target instanceof HTMLTextAreaElement) return;
      event.preventDefault();
      this.search.select();
    });
    setInterval(() => document.hidden || this.poller.pressed || this.draw(), 1000); // for the ages
    follow();
    this.poller.run();
  }

  draw() {
    if (!this.update) return;
    this.drawInbox(this.update);
    this.drawList(this.update);
  }

  /** @param {FrontUpdate} update */
  drawInbox({ viewer, people, requests, waiting }) {
    const person = viewer || (filters().get("as") ?? "");
    patch(byId("counts"), [new Text(viewer ? "signed in as @" + viewer : "")]);
    patch(byId("inbox-title"), [new Text(viewer ? "Waiting for you, " : person ? "Waiting for " : "Waiting for an approval"), element("span", "id", person && "@" + person)]);
    const others = !person || people.some(({ name }) => name === person) ? people : [...people, { name: person, waiting: 0 }];
    patch(byId("people"), viewer || others.length === 0 ? [] : [
      filterLink("as", "", "All proposals"), ...others.map(({ name, waiting }) => filterLink("as", name, "@" + name, waiting)),
    ]);
    this.requests.show(requests);
    const none = person || others.length === 0 ? "Nothing waits." : "No proposal waits. Choose a name for its questions and tasks.";
    patch(byId("rest"), [new Text(waiting === 0 ? none : waiting > requests.length ? `${figure(waiting - requests.length)} more will show as these are answered.` : "")]);
    document.title = (waiting > 0 ? `(${figure(waiting)}) ` : "") + "Conversations · aicl";
  }

  /** @param {FrontUpdate} update */
  drawList({ counts, rows, older }) {
    const states = /** @type {State[]} */ (Object.keys(STATE_TONES)), total = states.reduce((sum, state) => sum + counts[state], 0);
    patch(byId("states"), [filterLink("state", "", "all", total), ...states.map((state) => filterLink("state", state, state, counts[state]))]);
    patch(byId("rows"), rows.map((row) => this.row(row)));
    byId("table").hidden = rows.length === 0;
    byId("empty").hidden = rows.length > 0;
    patch(byId("empty"), [new Text(total === 0 ? "No conversations yet. They show here as they begin." : "No conversation passes these filters.")]);
    patch(byId("pages"), [
      ...(filters().has("before") ? [keyed("newest", link(addressWith({}), "Newest"))] : []),
      ...(older === "0" ? [] : [keyed("older", link(addressWith({ before: older }), "Older"))]),
    ]);
  }

  /** @param {Row} row */
  row({ name, label, subject, state, status, messages, first, last, usage }) {
    /** @param {string} unit @param {string} text */
    const cell = (unit, text) => {
      const made = element("td", "", text);
      made.dataset.unit = unit;
      return made;
    };
    /** @param {string} unit @param {string} [time] */
    const age = (unit, time) => (time ? Object.assign(cell(unit, span(this.now() - Date.parse(time))), { title: new Date(time).toLocaleString() }) : cell(unit, ""));
    return keyed(name, element("tr", "",
      element("td", "", link(diagramURL(name), label), Object.assign(element("p", "subject", subject), { title: subject })),
      element("td", "", tag(status, STATE_TONES[state])),
      age("old", first), age("idle", last), cell(messages === 1 ? "message" : "messages", figure(messages)),
      cell("tokens", usage.in + usage.out > 0 ? `${figure(usage.in)} / ${figure(usage.out)}` : "")));
  }
}

offerThemes();
new FrontPage().start();
