
const REFRESH_MS = 3000;

function buildTile(tile) {
  const node = buildRow(createElement('p', 'quiet', tile.title), createElement('strong', '', tile.headline), ...tile.details.map((line) => createElement('p', 'quiet', line)));
  node.className = `tile ${tile.level}`;
  return node;
}

function listProblems(state) {
  const removedCount = state.history.filter((row) => row.evidence === 'removed').length;
  return [
    state.approvals_problem, state.path_problem, state.skipped,
    state.denials_problem && `every request that needs approval is denied while ${state.denials_problem}`,
    ...state.tiles.filter((tile) => tile.level === 'bad').map((tile) => tile.headline),
    removedCount && `${formatCount(removedCount, 'logged decision')} deleted or edited: see History`,
  ].filter(Boolean);
}

function showAlert(level, text) {
  setText($('alert'), text).className = `banner ${level}`;
}

function render(state, refreshNumber) {
  const pendingCount = state.pending.length;
  const problems = listProblems(state);
  document.title = `${problems.length ? '⚠ ' : ''}${pendingCount ? `(${pendingCount}) ` : ''}nova-govern`;
  const waiting = pendingCount ? [`${formatCount(pendingCount, 'request')} waiting`] : [];
  if (problems.length) showAlert('bad', [...problems, ...waiting].join(' · '));
  else showAlert(pendingCount ? 'warning' : 'quiet', (waiting[0] ?? 'Nothing is waiting') + (state.expired ? ` · ${state.expired} expired undecided` : ''));
  renderList($('tiles'), state.tiles, buildTile);
  $('check-published').hidden = !state.can_check_published;
  if (!state.approvals_problem) updateCards(state, refreshNumber);
  updateHistory(state);
  updateReceipts(state);
}

let refreshCount = 0;
let renderedRefreshNumber = 0;

async function refresh() {
  const refreshNumber = ++refreshCount;
  const state = await callAPI('state').catch((error) => error);
  if (refreshNumber < renderedRefreshNumber) return; // a newer response has arrived
  renderedRefreshNumber = refreshNumber;
  const failed = state instanceof Error;
  if (!failed) render(state, refreshNumber);
  else if (state.status === 401) showAlert('bad', 'Not signed in. Open the link that the screen printed when it started.');
  else showAlert('bad', 'The screen is not answering. What you see may be out of date.');
  document.body.classList.toggle('offline', failed);
  if (!failed || state.status === 401) document.querySelector('main').hidden = $('who').hidden = failed;
}

const tabs = document.querySelectorAll('nav [aria-controls]');
for (const tab of tabs) {
  tab.addEventListener('click', () => {
    for (const other of tabs) {
      other.ariaPressed = String(other === tab);
      $(other.getAttribute('aria-controls')).hidden = other !== tab;
    }
    if (!$('log').hidden) loadReceipts();
  });
}

$('check-published').addEventListener('click', async ({ target: button }) => {
  if (button.ariaDisabled) return;
  button.ariaDisabled = 'true';
  await callAPI('check-published', {}).catch(() => {}); // the refresh shows the result, or that the screen is down
  await refresh();
  button.ariaDisabled = null;
});

$('name').value = localStorage.getItem('name') ?? $('name').value;
$('name').addEventListener('change', () => localStorage.setItem('name', $('name').value));

async function poll() {
  await refresh().finally(() => setTimeout(poll, REFRESH_MS));
}

addEventListener('hashchange', () => storeToken().then(refresh));
storeToken().then(poll);
