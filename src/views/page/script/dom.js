// Finding and making elements.  Text goes in as text, never as markup.

/**
 * A value that is made when it is first asked for.
 * @template T
 * @param {() => T} maker
 * @returns {() => T}
 */
function once(maker) {
  /** @type {T[]} */
  let made = [];
  return () => {
    if (!made.length) made = [maker()];
    return made[0];
  };
}

/**
 * An element that the page is sure to have.
 * @param {string} selector
 * @param {ParentNode} within
 */
function one(selector, within = document) {
  return /** @type {HTMLElement} */ (within.querySelector(selector));
}

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
function all(selector, within = document) {
  return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
function targetOf(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/**
 * Whether a click is the browser's: one for a new tab, or the end of a selection of text.
 * @param {MouseEvent} event
 */
function isForBrowser(event) {
  const selection = getSelection();
  const selects = event.detail === 1 && selection !== null && !selection.isCollapsed &&
    event.target instanceof Node && selection.containsNode(event.target, true);
  return selects || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
}

/** @param {KeyboardEvent} event */
function hasModifier(event) {
  return event.ctrlKey || event.metaKey || event.altKey;
}

/**
 * Run the action for a key, if there is one.
 * @param {KeyboardEvent} event
 * @param {Record<string, () => unknown>} actions
 */
function dispatchKey(event, actions) {
  if (event.defaultPrevented || hasModifier(event) || !actions[event.key]) return;
  event.preventDefault();
  actions[event.key]();
}

/**
 * Make ELEMENT the one stop of the Tab key among those of its GROUP.
 * @param {HTMLElement} group
 * @param {HTMLElement} element
 */
function makeTabStop(group, element) {
  for (const other of all('[tabindex="0"]', group)) other.tabIndex = -1;
  element.tabIndex = 0;
}
