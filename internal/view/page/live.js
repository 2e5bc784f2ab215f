// Keeping a page up to date. It polls, and holds no request open: a browser has six connections for all its tabs.

const IS_LIVE = document.documentElement.dataset.live === "true";

const BUSY_POLL_MS = 250; // after news
const IDLE_POLL_MS = 1000;
const HIDDEN_POLL_MS = 10_000;
const SILENCE_MS = 3000; // without an answer, until the page says so
const REQUEST_MS = 60_000; // until a request is given up
const PRESS_MS = 2000; // the longest that a pressed button holds an update back

/** An address relative to the page's, which keeps a proxy's prefix and drops the password that fetch refuses. @param {string} path */
const relayURL = (path) => new URL(path, location.origin + location.pathname).href;

/** @param {string} text @param {Tone} tone */
function showConnection(text, tone) {
  const note = byId("connection");
  note.hidden = false;
  note.className = "tag " + tone;
  patch(note, [new Text(text)]);
}

/** What a relay says is wrong. @param {Response} response @returns {Promise<string>} */
async function faultOf(response) {
  const body = await response.json().catch(() => undefined); // a proxy's answer is no JSON
  return body?.errors?.join("; ") ?? `status ${response.status}`;
}

/** Resolves after a time, or at the first of these events. @param {number} ms @param {...string} events */
function pause(ms, ...events) {
  return new Promise((resolve) => {
    const over = new AbortController(), timer = setTimeout(() => over.abort(), ms);
    for (const event of events) document.addEventListener(event, () => over.abort(), { signal: over.signal });
    over.signal.addEventListener("abort", () => resolve(clearTimeout(timer)));
  });
}

/**
 * @template Answer
 * @typedef {object} Source what a Poller keeps up to date
 * @property {() => string} address of the next request
 * @property {(answer: Answer) => "more" | "news" | "idle"} apply with "more", it asks again at once
 * @property {() => [string, Tone]} status what the page is while the relay answers, such as "live"
 */

/** @template Answer */
class Poller {
  etag = "";
  heard = new Date();
  troubled = false;
  pressed = false;
  hurried = false;

  /** @param {Source<Answer>} source */
  constructor(source) {
    this.source = source;
    for (const type of ["pointerdown", "pointerup", "pointercancel"]) {
      document.addEventListener(type, () => (this.pressed = type === "pointerdown"), { capture: true });
    }
  }

  /** Polls until the page closes or its token is refused. */
  async run() {
    for (;;) {
      const start = performance.now();
      this.hurried = false;
      const silence = setTimeout(() => this.showTrouble("no answer", "The relay does not answer."), SILENCE_MS);
      const outcome = await this.ask(() => clearTimeout(silence)).catch((fault) => {
        console.warn("no update:", fault);
        this.showTrouble("reconnecting", "The relay is out of reach.");
      });
      clearTimeout(silence);
      if (outcome === "refused") return;
      if (outcome === "more" || this.hurried) continue;
      const usual = document.hidden ? HIDDEN_POLL_MS : outcome === "news" ? BUSY_POLL_MS : IDLE_POLL_MS;
      const spent = Math.min(performance.now() - start, SILENCE_MS); // a costly update comes less often
      await pause(Math.max(usual, spent), "visibilitychange", "hurry");
    }
  }

  /** Has the next request go out at once. */
  hurry() {
    this.hurried = true;
    document.dispatchEvent(new Event("hurry"));
  }

  /** @param {() => void} onAnswer @returns {Promise<"more" | "news" | "idle" | "refused">} */
  async ask(onAnswer) {
    const headers = new Headers(this.etag ? { "If-None-Match": this.etag } : {});
    const response = await fetch(this.source.address(), { cache: "no-store", headers, signal: AbortSignal.timeout(REQUEST_MS) });
    if (response.status === 401) {
      this.showTrouble("refused", "The token was refused. Reload to give another.");
      return "refused";
    }
    if (!response.ok && response.status !== 304) {
      this.showTrouble("reconnecting", `The relay answers: ${await faultOf(response)}.`);
      return "idle";
    }
    const answer = response.ok ? await response.json() : undefined;
    onAnswer();
    if (this.pressed) { // nothing moves between a press and its click
      await pause(PRESS_MS, "pointerup", "pointercancel");
      await pause(0);
    }
    if (this.troubled) showBanner(byId("notice"), "plain", "", "");
    this.troubled = false;
    this.heard = new Date();
    const outcome = answer ? this.source.apply(answer) : "idle";
    this.etag = response.headers.get("ETag") ?? this.etag;
    showConnection(...this.source.status());
    return outcome;
  }

  /** @param {string} state @param {string} headline */
  showTrouble(state, headline) {
    this.troubled = true;
    showConnection(state, "warn");
    showBanner(byId("notice"), "warn", headline, `This is how things stood at ${this.heard.toLocaleTimeString()}.`);
  }
}
