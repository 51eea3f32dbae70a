// Requests to the server. The scripts are joined in name order into one module.

const getElement = (selector) => document.querySelector(selector);
const listElements = (selector) => [...document.querySelectorAll(selector)];

// The token is in localStorage, so that bookmarks work. A cookie would be sent to every port of the host.
// Any page can link to "#token=", so a token that the server rejects does not replace the stored one.
async function storeToken() {
  const token = location.hash.slice("#token=".length);
  history.replaceState(null, "", "#/overview");
  const response = await fetch("/api/state", { headers: { Authorization: `Bearer ${token}` } }).catch(() => null);
  if (response && response.status !== 401) localStorage.setItem("token", token);
}

// Throws an Error with a message for the user, unless the response is a success or a rendered view.
async function sendRequest(path, options = {}) {
  let response;
  try {
    response = await fetch(path, { ...options, headers: { Authorization: `Bearer ${localStorage.getItem("token")}` } });
  } catch {
    throw new Error("The connection to git nova-web is lost. Drafts are kept in this browser.");
  }
  if (response.status === 401) throw new Error("Not signed in. Open the link that git nova-web printed when it started.");
  if (!response.ok && !response.headers.get("Content-Type").startsWith("text/html")) throw new Error((await response.json()).error);
  return response;
}

let resultTimer;
function showResult(message) {
  getElement("#result").textContent = message;
  clearTimeout(resultTimer);
  resultTimer = setTimeout(() => getElement("#result").replaceChildren(), 3000 + 80 * message.length);
}

async function downloadAttachment({ note, download: name }) {
  const response = await sendRequest(`/api/attachment?${new URLSearchParams({ note, name })}`);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
