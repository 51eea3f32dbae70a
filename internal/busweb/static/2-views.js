// Navigation and live updates.

const stateIntervalMs = 1000;
const stateTimeoutMs = 5000;
const ageRefreshMs = 15_000;
const interactiveSelector = "main :is(a, button, form)";

// Views come only from the server's html/template.
const viewPolicy = globalThis.trustedTypes?.createPolicy("view", { createHTML: (html) => html });

let latestRequest = 0;
let loaded = { version: "", time: 0 };
let displayedHash = null;
let pendingView = null;
let pointer = null;

// Returns null if a later request has superseded this one.
async function fetchView() {
  const request = ++latestRequest;
  const route = location.hash.slice(2) || "overview";
  // Anyone can write the fragment of a link. With "../" it could name an attachment.
  if (!/^[a-z]+(\?|$)/.test(route)) throw new Error("This link does not name a view.");
  const html = await (await sendRequest(`/view/${route}`)).text();
  if (request !== latestRequest) return null;
  const template = document.createElement("template");
  template.innerHTML = viewPolicy?.createHTML(html) ?? html;
  loaded = { version: template.content.querySelector("nav").dataset.version, time: Date.now() };
  return template.content;
}

function displayView(view) {
  pendingView = null;
  displayedHash = location.hash;
  getElement("#update").hidden = true;
  getElement("#app").replaceChildren(view);
  document.title = `${getElement("h1").textContent} · nova-web`;
  restoreDraft();
  scrollTo(0, history.state?.scrollY ?? 0);
  getElement("main").tabIndex = -1;
  const target = getElement("[autofocus], article ~ [data-requested]");
  (target ?? getElement("main")).focus({ preventScroll: !target });
}

async function openView() {
  if (location.hash.startsWith("#token=")) await storeToken();
  displayedHash = pendingView = null;
  try {
    const view = await fetchView();
    if (view) displayView(view);
  } catch (error) {
    loaded = { version: "", time: 0 };
    showResult(error.message);
  }
}

function navigateTo(hash) {
  if (hash === location.hash) openView();
  else location.hash = hash;
}

async function refreshView({ isForced = false } = {}) {
  const view = await fetchView();
  if (view && displayedHash !== location.hash) displayView(view);
  else if (view) {
    pendingView = view;
    applyPendingView({ isForced });
  }
}

// An update waits while it could move a control under the pointer, or remove a selection.
function applyPendingView({ isForced = false } = {}) {
  if (!pendingView) return;
  const hovered = pointer && document.elementFromPoint(pointer.x, pointer.y);
  const hasSelection = !getSelection().isCollapsed && getSelection().anchorNode?.parentElement?.closest("[data-live]");
  if (!isForced && (hovered?.closest(interactiveSelector) || hasSelection || isSubmitting)) {
    getElement("#update").hidden = pendingView.querySelector("nav").dataset.version === getElement("nav").dataset.version;
    return;
  }
  const view = pendingView;
  const regions = [...view.querySelectorAll("[data-live]")].map((region) => [getElement(`[data-live=${region.dataset.live}]`), region]);
  if (regions.some(([current]) => !current)) return displayView(view);
  pendingView = null;
  getElement("#update").hidden = true;

  const focused = document.activeElement;
  const anchor = focused.closest(".editor") ?? hovered?.closest("article") ?? (scrollY > 0 && listElements(".row, article").find((item) => item.getBoundingClientRect().top >= 0));
  const anchorTop = anchor && anchor.getBoundingClientRect().top;
  for (const [current, region] of regions) {
    if (!current.isEqualNode(region)) current.replaceWith(region);
  }
  findReplacement(focused)?.focus({ preventScroll: true });
  const movedAnchor = anchor && findReplacement(anchor);
  if (movedAnchor) scrollBy(0, movedAnchor.getBoundingClientRect().top - anchorTop);
}

// Returns the element that has taken the role of element after an update.
function findReplacement(element) {
  if (element.isConnected) return element;
  return document.getElementById(element.id) ?? listElements("a").find((link) => link.href === element.href && link.className === element.className);
}

async function pollState() {
  let problem = "";
  try {
    const state = await (await sendRequest("/api/state", { signal: AbortSignal.timeout(stateTimeoutMs) })).json();
    if (state.remote_error) problem = `The remote is unreachable, so notes may be missing: ${state.remote_error}`;
    const isNavigating = displayedHash !== location.hash && loaded.time > 0;
    if (!isNavigating && !document.hidden && (state.version !== loaded.version || Date.now() - loaded.time > ageRefreshMs)) await refreshView();
    applyPendingView();
  } catch (error) {
    problem = error.message;
  }
  if (getElement("#connection").textContent !== problem) getElement("#connection").textContent = problem;
  setTimeout(pollState, stateIntervalMs);
}
