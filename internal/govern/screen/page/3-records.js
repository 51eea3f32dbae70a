
const ROWS_PER_PAGE = 20;
const EVIDENCE_LABELS = new Map(Object.entries({
  logged: (row) => ['quiet', `log entry #${row.position}`],
  unlogged: () => ['quiet', 'not in the log'],
  removed: (row) => ['bad', `deleted or edited after log entry #${row.position} recorded it`],
}));

let historyRows = [];
const historyPager = new Pager($('history'), renderHistory);

function buildDecision(row) {
  const facts = [row.subject, row.reason, row.decision === 'approved' && row.evidence !== 'removed' && `ran ${formatCount(row.call_count, 'time')}, uses left: ${row.uses_left}`,
    row.refund_count > 0 && `${formatCount(row.refund_count, 'rejected call')} refunded`];
  const [level, evidence] = EVIDENCE_LABELS.get(row.evidence)(row);
  const node = buildRow(createElement('span', `pill ${row.decision}`, row.decision), createElement('span', 'mono', abbreviateHash(row.proposal_hash)),
    createElement('span', '', `by ${row.by}`), createElement('span', 'quiet', facts.filter(Boolean).join(' · ')),
    createElement('span', `end ${level}`, `${evidence} · ${new Date(row.at * 1000).toLocaleString()}`));
  if (row.uses_left > 0) {
    node.append(createElement('button', 'deny', 'Deny'));
    node.lastChild.addEventListener('click', () => openDenyDialog(row.proposal_hash));
  }
  return node;
}

function renderHistory() {
  renderList($('decisions'), historyPager.selectPage(historyRows, ROWS_PER_PAGE, (row) => Object.values(row).join(' ')), buildDecision);
}

function updateHistory(state) {
  historyRows = state.history.toReversed();
  // New rows go on top, so they wait until no button is under the pointer.
  if (!document.querySelector('#decisions li:hover button')) renderHistory();
}

const RESULT_LABELS = new Map(Object.entries({
  allow: 'allow', deny: 'deny', await_human_approval: 'await', completed: 'completed', failed: 'failed',
}));

function buildReceipt(receipt) {
  const label = RESULT_LABELS.get(receipt.result);
  const id = createElement('span', 'mono quiet end', `${abbreviateHash(receipt.receipt_id)} · ${receipt.issued_at}`);
  id.title = receipt.receipt_id;
  const node = buildRow(createElement('span', 'mono quiet', `#${receipt.position}`), createElement('span', label ? `pill ${receipt.result}` : 'pill', label ?? receipt.result),
    createElement('span', 'mono', abbreviateHash(receipt.proposal_hash)), createElement('span', '', receipt.reason_codes.join(', ') + (receipt.by && ` by ${receipt.by}`)), id);
  if (receipt.problem) node.append(createElement('strong', 'problem bad', receipt.problem));
  node.classList.toggle('damaged', Boolean(receipt.problem));
  return node;
}

// Element i is the position before which page i starts. The first page has none.
const receiptCursors = [''];
const receiptPager = new Pager($('log'), loadReceipts);
let receiptLoad = null;

async function loadReceipts() {
  const { pageIndex, query } = receiptPager;
  const load = callAPI(`receipts?${new URLSearchParams({ before: receiptCursors[pageIndex] ?? '', query })}`).catch((error) => error);
  receiptLoad = load;
  receiptPager.next.disabled = true; // until the next page's cursor is known
  const page = await load;
  if (receiptLoad !== load) return;
  receiptLoad = null;
  setText($('receipts-problem'), page instanceof Error ? page.message : '');
  if (page instanceof Error) return;
  receiptCursors[pageIndex + 1] = page.receipts.at(-1)?.position;
  const firstIndex = pageIndex * ROWS_PER_PAGE;
  receiptPager.showRange(firstIndex, page.receipts.length, firstIndex + page.receipts.length + page.older_count);
  renderList($('receipts'), page.receipts, buildReceipt);
}

let loadedLogVersion = null;

function updateReceipts(state) {
  if ($('log').hidden || receiptLoad || state.log_version === loadedLogVersion) return;
  loadedLogVersion = state.log_version;
  loadReceipts();
}
