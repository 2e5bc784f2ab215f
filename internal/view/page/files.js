// Artifacts and blobs. A preview is text or an image, and a download has no type, so none of them can run.

const PREVIEW_TEXT_BYTES = 64 << 10;
const PREVIEW_IMAGE_BYTES = 8 << 20;
const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp|avif|svg\+xml)$/;
const TEXT_TYPE = /^text\/|[/+](json|xml|yaml|toml|x-ndjson|javascript)$/;
const ANY_BYTES = "application/octet-stream";

/** @param {number} bytes */
function fileSize(bytes) {
  if (bytes < 1000) return count(bytes, "byte");
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** Where a file's bytes are, if this page can reach them. @param {Attachment} file */
function fileAddress(file) {
  if (file.content !== undefined) return `data:${ANY_BYTES},${encodeURIComponent(file.content)}`;
  return file.blob && IS_LIVE ? relayURL("../../blobs/" + file.blob) : undefined;
}

/** @param {Attachment} file */
function fileCard(file) {
  const address = fileAddress(file), line = element("span", "line", element("strong", "", file.name));
  const card = element("div", "card plain", line, element("span", "dim", [file.media, file.bytes > 0 && fileSize(file.bytes)].filter(Boolean).join(" · ")));
  if (file.uri) card.append(element("span", "dim", "Said to be at " + file.uri));
  if (!address) {
    if (file.blob) card.append(element("span", "dim", `Its bytes are not in this page; a relay's page has them. ${file.blob}`));
    return card;
  }
  line.append(Object.assign(element("a", "", "Download"), { href: address, download: file.name }));
  preview(file, address).then((shown) => card.append(...shown), (fault) => card.append(element("span", "dim", `No preview: ${fault.message}`)));
  return card;
}

/** @param {Attachment} file @param {string} address @returns {Promise<HTMLElement[]>} */
async function preview(file, address) {
  const media = file.media ?? "", isImage = IMAGE_TYPE.test(media);
  if (isImage ? file.bytes > PREVIEW_IMAGE_BYTES : file.content === undefined && !TEXT_TYPE.test(media)) return [];
  const limit = isImage ? PREVIEW_IMAGE_BYTES : PREVIEW_TEXT_BYTES;
  const bytes = file.content === undefined ? await fetchStart(address, limit) : new Blob([file.content]);
  if (!isImage) {
    const text = element("pre", "", await bytes.slice(0, limit).text());
    return bytes.size > limit ? [text, element("span", "dim", "This is its start; download it for the rest.")] : [text];
  }
  // An image from a data address has no origin, even if it is opened in a tab of its own.
  const reader = new FileReader();
  reader.readAsDataURL(bytes.slice(0, limit, media));
  await new Promise((resolve) => reader.addEventListener("loadend", resolve));
  return [Object.assign(element("img", ""), { src: String(reader.result), alt: file.name })];
}

/** Reads until it has more than limit bytes, whatever size the message claims. @param {string} address @param {number} limit */
async function fetchStart(address, limit) {
  const response = await fetch(address, { signal: AbortSignal.timeout(REQUEST_MS) });
  if (!response.ok || !response.body) throw new Error(await faultOf(response));
  const reader = response.body.getReader(), parts = [];
  for (let size = 0; size <= limit; ) {
    const { value } = await reader.read();
    if (!value) break;
    parts.push(value);
    size += value.length;
  }
  await reader.cancel();
  return new Blob(parts);
}
