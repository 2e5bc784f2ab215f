// The requests that wait for a person, and their answers.

/**
 * @typedef {object} Waiting
 * @property {string} conv @property {string} label @property {string} id @property {string} to @property {string} digest
 * @property {"proposal" | "yes-no" | "question" | "task"} kind @property {string} [due] @property {boolean} needsKey
 * @property {string} headline @property {string} subject @property {{name: string, value: string}[]} [details] @property {string} [meaning]
 * @property {Cited} [cause] @property {string[]} [rules] @property {Cited[]} [evidence] @property {string[]} [warnings]
 * @typedef {{id: string, english: string}} Cited
 * @typedef {"yes" | "no" | "text" | "decline"} Choice
 */

const SETTLE_MS = 700; // in which a button that has just come or moved takes no click
const MOST_ANSWERED = 5;

/** What each kind of request offers: the hint in its field, and its buttons. @type {Record<Waiting["kind"], [string, [Choice, string, Tone][]]>} */
const OFFERS = {
  proposal: ["Your reason, which a rejection needs", [["yes", "Approve", "good"], ["decline", "Reject", "bad"]]],
  "yes-no": ["Your reason, if you like", [["yes", "Yes", "request"], ["no", "No", "request"]]],
  question: ["Your answer, or why you decline", [["text", "Answer", "good"], ["decline", "Decline", "bad"]]],
  task: ["The result, if there is one, or why you decline", [["text", "Done", "good"], ["decline", "Decline", "bad"]]],
};

/** @param {string} address @param {...(Node | string)} children */
function link(address, ...children) {
  const made = element("a", "", ...children);
  made.href = address;
  return made;
}

/** @param {string} conv @param {string} [id] */
const diagramURL = (conv, id) => relayURL(`c/${encodeURIComponent(conv)}/view${id ? "#m=" + encodeURIComponent(id) : ""}`);

/** Roughly, in its largest unit. @param {number} ms */
function span(ms) {
  const units = /** @type {const} */ ([[86_400_000, "d"], [3_600_000, "h"], [60_000, "m"], [1000, "s"]]);
  const [length, letter] = units.find(([length]) => ms >= 2 * length) ?? units[3];
  return Math.floor(Math.max(ms, 0) / length) + letter;
}

/** Equal messages can wait in two conversations. @param {Waiting} request */
const keyOfRequest = (request) => request.digest + " " + request.conv;

class Requests {
  /** @type {Waiting[]} */
  shown = [];
  /** What stands under a request's buttons. @type {Map<string, string>} */
  faults = new Map();
  /** @type {Set<string>} */
  sending = new Set();
  /** Where each request's buttons stand, and since when. @type {Map<string, {top: number, since: number}>} */
  places = new Map();
  box = byId("requests");

  /** @param {() => number} now the relay's time @param {() => void} onAnswer */
  constructor(now, onAnswer) {
    this.now = now;
    this.onAnswer = onAnswer;
    this.box.addEventListener("click", (event) => {
      const button = event.target instanceof Element ? event.target.closest("button") : null, card = button?.closest("article");
      const request = this.shown.find((other) => keyOfRequest(other) === card?.dataset.key), field = card?.querySelector("textarea");
      if (button && request && field && !button.ariaDisabled) this.answer(request, /** @type {Choice} */ (button.value), field);
    });
  }

  /** @param {Waiting[]} requests */
  show(requests = this.shown) {
    this.shown = requests;
    patch(this.box, requests.map((request) => this.card(request)));
    const places = new Map(), now = performance.now();
    for (const card of this.box.querySelectorAll("article")) {
      const key = card.dataset.key ?? "", top = card.getBoundingClientRect().top - (this.box.parentElement?.firstElementChild?.getBoundingClientRect().top ?? 0);
      const known = this.places.get(key), place = known && Math.abs(known.top - top) < 4 ? known : { top, since: now };
      if (place !== known) setTimeout(() => this.show(), SETTLE_MS);
      places.set(key, place);
      const ready = now - place.since >= SETTLE_MS && !this.sending.has(key);
      for (const button of card.querySelectorAll("button")) button.ariaDisabled = ready ? null : "true";
    }
    this.places = places;
  }

  /** @param {Waiting} request */
  card(request) {
    const key = keyOfRequest(request), fault = this.faults.get(key);
    /** @param {Cited} cited */
    const cite = ({ id, english }) => [english, " ", link(diagramURL(request.conv, id), "#" + id)];
    /** @param {string} name @param {(Node | string)[]} content @param {string} style */
    const row = (name, content, style = "") => [element("dt", "", name), element("dd", style, ...content)];
    const left = request.due ? Date.parse(request.due) - this.now() : undefined;
    return keyed(key, element("article", "card " + (request.warnings ? "warn" : "request"),
      element("p", "line",
        link(diagramURL(request.conv, request.id), element("bdi", "", request.label), " #" + request.id), element("span", "dim", "for @" + request.to),
        left === undefined ? "" : left > 0 ? tag("due in " + span(left), "plain") : tag("overdue", "bad")),
      element("h3", "", request.headline),
      element("div", "asked", element("p", "", request.subject),
        ...(request.details ?? []).map(({ name, value }) => element("p", "", element("span", "dim", name + ": "), element("bdi", "", value)))),
      element("dl", "",
        ...(request.meaning ? row("Meaning", [request.meaning]) : []),
        ...(request.rules ?? []).flatMap((rule) => row("Rule", [rule])),
        ...(request.evidence ?? []).flatMap((cited) => row("Evidence", cite(cited))),
        ...(request.cause ? row("Made for", cite(request.cause)) : []),
        ...(request.warnings ?? []).flatMap((warning) => row("Warning", [warning], "warn"))),
      request.needsKey ? this.keyless(request) : this.controls(request),
      fault ? keyed("fault", Object.assign(element("p", "fault bad", fault), { role: "alert" })) : ""));
  }

  /** @param {Waiting} request */
  keyless({ to }) {
    return element("p", "keyless", `This relay takes only what @${to} has signed, and the page holds no key. `,
      element("code", "", `aicl inbox --as ${to} --relay ${relayURL(".")}`), " prints the command that answers; add ", element("code", "", "--key FILE"), " to that.");
  }

  /** @param {Waiting} request */
  controls({ kind, to }) {
    const [hint, choices] = OFFERS[kind];
    return keyed("answer", element("div", "answer",
      Object.assign(element("textarea", ""), { placeholder: hint, ariaLabel: hint }),
      ...choices.map(([value, label, tone], i) => Object.assign(element("button", tone, i === 0 ? `${label} as @${to}` : label), { type: "button", value }))));
  }

  /** @param {Waiting} request @param {Choice} choice @param {HTMLTextAreaElement} field */
  async answer(request, choice, field) {
    const key = keyOfRequest(request), typed = field.value.trim(), { id, digest, conv, to, kind } = request;
    this.faults.delete(key);
    if (typed === "" && (choice === "decline" || (choice === "text" && kind === "question"))) {
      this.faults.set(key, choice === "decline" ? "Say why, so that whoever asked can mend it." : "Write the answer first.");
      field.focus();
      return this.show();
    }
    const said = choice === "text" ? { text: typed || "yes" } : { text: choice === "yes" ? "yes" : "no", why: typed };
    this.sending.add(key);
    this.show();
    const fault = await fetch(relayURL(`page/c/${encodeURIComponent(conv)}/answer?as=${encodeURIComponent(to)}`), {
      method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ id, digest, ...said }), signal: AbortSignal.timeout(REQUEST_MS),
    }).then((response) => (response.ok ? "" : faultOf(response)), () => "The relay did not answer, so this may or may not be stored. It is safe to try again.");
    this.sending.delete(key);
    if (fault) this.faults.set(key, fault);
    this.record(request, fault ? ["bad", fault] : ["good", `you answered ${choice === "text" && typed ? "it" : said.text} as @${to}`]);
    this.show();
    this.onAnswer();
  }

  /** Keeps what became of an answer in sight after its request has gone. @param {Waiting} request @param {[Tone, string]} outcome */
  record({ conv, label, id }, [tone, text]) {
    const log = byId("answered");
    log.prepend(element("p", "card " + tone, link(diagramURL(conv, id), element("bdi", "", label), " #" + id), ": " + text));
    log.children[MOST_ANSWERED]?.remove();
  }
}
