'use strict';

const $ = (id) => document.getElementById(id);

// All data is inserted through this function, as text. Characters that hide or
// reorder text are escaped.
function setText(node, text) {
  const escape = (c) => (node.tagName === 'PRE' && '\n\t'.includes(c) ? c : `\\u{${c.codePointAt(0).toString(16)}}`);
  const shown = String(text).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, escape);
  if (node.textContent !== shown) node.textContent = shown;
  return node;
}

function createElement(tag, className, text = '') {
  const node = document.createElement(tag);
  node.className = className;
  return setText(node, text);
}

function formatDuration(seconds) {
  const [size, unit] = [[86400, 'd'], [3600, 'h'], [60, 'min']].find(([size]) => seconds >= 2 * size) ?? [1, 's'];
  return `${Math.max(0, Math.round(seconds / size))} ${unit}`;
}

const abbreviateHash = (hash) => hash.split(':').pop().slice(0, 12);

// Moves the token from the address bar to storage that lasts as long as the tab.
// Any page can link to "#token=", so a token that the server rejects does not replace the stored one.
async function storeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return;
  history.replaceState(null, '', location.pathname);
  const response = await fetch('/api/state', { headers: { Authorization: `Bearer ${token}` } }).catch(() => null);
  if (response && response.status !== 401) sessionStorage.setItem('token', token);
}

async function callAPI(route, body) {
  const response = await fetch(`/api/${route}`, {
    method: body ? 'POST' : 'GET',
    headers: { Authorization: `Bearer ${sessionStorage.getItem('token')}` },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(body ? 300000 : 60000),
  });
  // Show large integers exactly instead of rounding them to a double.
  const exact = (_, value, context) =>
    typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER && context ? JSON.rawJSON(context.source) : value;
  const result = JSON.parse(await response.text(), exact);
  if (!response.ok) throw Object.assign(new Error(result.error), { status: response.status });
  return result;
}

function buildRow(...children) {
  const node = createElement('li', '');
  node.append(...children);
  return node;
}

const formatCount = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

// A Pager controls the search field and the page buttons of one section.
class Pager {
  pageIndex = 0;

  constructor(section, onChange) {
    section.prepend($('pager').content.cloneNode(true));
    [this.search, this.previous, this.range, this.next] = ['input', '.previous', '.range', '.next'].map((selector) => section.querySelector(selector));
    const goToPage = (pageIndex) => {
      this.pageIndex = pageIndex;
      onChange();
    };
    this.search.addEventListener('input', () => goToPage(0));
    this.previous.addEventListener('click', () => goToPage(this.pageIndex - 1));
    this.next.addEventListener('click', () => goToPage(this.pageIndex + 1));
  }

  get query() {
    return this.search.value.trim().toLowerCase();
  }

  showRange(firstIndex, shownCount, totalCount) {
    setText(this.range, totalCount ? `${firstIndex + 1}–${firstIndex + shownCount} of ${totalCount}` : 'none');
    this.previous.disabled = firstIndex === 0;
    this.next.disabled = firstIndex + shownCount >= totalCount;
  }

  selectPage(items, pageSize, getSearchText) {
    const matches = this.query ? items.filter((item) => getSearchText(item).toLowerCase().includes(this.query)) : items;
    this.pageIndex = Math.max(0, Math.min(this.pageIndex, Math.ceil(matches.length / pageSize) - 1));
    const page = matches.slice(this.pageIndex * pageSize, (this.pageIndex + 1) * pageSize);
    this.showRange(this.pageIndex * pageSize, page.length, matches.length);
    return page;
  }
}

// Rebuilds a list only if its items changed, which preserves the focus and the selection.
function renderList(list, items, build) {
  const key = JSON.stringify(items);
  if (list.renderedKey !== key) list.replaceChildren(...items.map(build));
  list.renderedKey = key;
}
