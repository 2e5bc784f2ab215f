// What all pages share: building elements, changing them in place, and the theme.

/** @typedef {"request" | "good" | "warn" | "bad" | "plain"} Tone */

/** @param {string} id */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * Builds an element. Strings become text nodes: nothing from a log is ever parsed as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child !== ""));
  return made;
}

/** @param {string} text @param {string} style */
const tag = (text, style) => element("span", "tag " + style, text);

/** @param {number} n */
const figure = (n) => n.toLocaleString("en");

/** @param {number} n @param {string} noun */
const count = (n, noun) => `${figure(n)} ${noun}${n === 1 ? "" : "s"}`;

/**
 * Names an element among its siblings, so that patch knows it again wherever it stands.
 * @template {HTMLElement} E
 * @param {string | number} key @param {E} node
 */
function keyed(key, node) {
  node.dataset.key = String(key);
  return node;
}

/** @param {Node} node */
const keyOf = (node) => (node instanceof HTMLElement ? node.dataset.key : undefined);

/**
 * Makes parent's children like wanted, changing only what differs. So the focus, scroll positions and
 * selected text outlast an update. Listeners are not carried over: listen on parent.
 * @param {Element} parent @param {Node[]} wanted
 */
function patch(parent, wanted) {
  const keys = new Set(wanted.map(keyOf));
  /** @type {Map<string | undefined, ChildNode>} */
  const known = new Map();
  for (const child of [...parent.childNodes]) {
    if (keys.has(keyOf(child))) known.set(keyOf(child), child);
    else child.remove();
  }
  let next = parent.firstChild;
  for (const node of wanted) {
    const key = keyOf(node), old = key === undefined ? next : known.get(key);
    known.delete(key);
    if (!old || keyOf(old) !== key || old.nodeName !== node.nodeName) {
      parent.insertBefore(node, next);
      continue;
    }
    if (old === next) next = old.nextSibling;
    else parent.insertBefore(old, next);
    if (!old.isEqualNode(node)) makeLike(old, node);
  }
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

/** @param {Node} old @param {Node} node */
function makeLike(old, node) {
  if (!(old instanceof HTMLElement && node instanceof HTMLElement)) {
    old.nodeValue = node.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of node.attributes) {
    if (name === "style") old.style.cssText = value; // the policy forbids the attribute
    else if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patch(old, [...node.childNodes]);
}

/** Fills a banner, which a screen reader says only if it changes. @param {HTMLElement} banner @param {Tone} tone @param {string} headline @param {string} text */
function showBanner(banner, tone, headline, text) {
  banner.className = "banner " + tone;
  banner.hidden = headline === "";
  patch(banner, [element("strong", "", headline), new Text(" " + text)]);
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
