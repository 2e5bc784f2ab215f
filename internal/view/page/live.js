// Following a conversation on a relay, which streams one Update a line.

const RETRY_MS = 2000;

/** @param {string} text @param {Tone} tone */
function showConnection(text, tone) {
  const note = byId("connection");
  note.hidden = false;
  note.className = "tag " + tone;
  if (note.textContent !== text) note.textContent = text;
}

/** @param {Response} response @returns {AsyncGenerator<Update>} */
async function* updatesOf(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let chunk = await reader?.read(); chunk?.value !== undefined; chunk = await reader?.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
}

/** Follows until the page closes or the relay reports a fault. @param {Log} log @param {(update: Update) => void} apply */
async function follow(log, apply) {
  for (;;) {
    try {
      const address = `${location.origin}${location.pathname}/updates?after=${log.messages.length}&epoch=${log.epoch}`;
      const response = await fetch(address, { cache: "no-store" });
      if (response.status === 401) return showConnection("the token was refused; reload to give another", "bad");
      if (!response.ok) throw new Error(response.statusText);
      for await (const update of updatesOf(response)) {
        if (update.fault) return showConnection(update.fault, "bad");
        showConnection("live", "good");
        apply(update);
      }
    } catch (fault) {
      console.warn("the relay is out of reach:", fault);
    }
    showConnection("reconnecting", "warn");
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
