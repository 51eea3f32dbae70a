
// Cards keep their order and size until the operator clears them, so nothing moves
// under the pointer. The key is the proposal hash.
const cards = new Map();
const CARDS_PER_PAGE = 10;

class Card {
  // Responses to refreshes numbered below this predate the operator's decision.
  minRefreshNumber = 0;
  isPending = true;
  isDeciding = false;
  failureNote = '';
  searchText = '';

  constructor(request) {
    this.request = request;
    this.hash = request.proposal_hash;
  }

  // The element is built when the card is first shown.
  getElement() {
    if (this.element) return this.element;
    const { request } = this;
    const { details } = request;
    this.element = $('request').content.firstElementChild.cloneNode(true);
    this.form = this.element.querySelector('form');
    for (const node of this.element.querySelectorAll('[data-field]')) setText(node, request[node.dataset.field]);
    const facts = {
      Caller: [details?.caller, request.actor].filter(Boolean).join(' via '),
      'Held because': request.held_because,
      Effect: `${request.effect}, ${request.risk} risk`,
      'Runs on host': details?.hosted_tools.join(', '),
      Tools: details && (details.tools.join(', ') || 'none'),
      Parameters: details?.parameters.join(', '),
      Size: details && `${formatCount(details.bytes, 'byte')}, ${formatCount(request.payload?.messages ?? 0, 'message')}`,
      Payload: !details && JSON.stringify(request.payload),
      Hash: this.hash,
    };
    for (const [name, value] of Object.entries(facts)) {
      if (value) this.element.querySelector('dl').append(createElement('dt', '', name), createElement('dd', name === 'Hash' ? 'mono' : '', value));
    }
    this.form.setAttribute('aria-label', `Decide request ${abbreviateHash(this.hash)}`);
    this.form.addEventListener('submit', (event) => {
      event.preventDefault();
      if (!this.canApprove()) return;
      const { lifetime, uses } = this.form.elements;
      this.decide('approve', { expires_in: Number(lifetime.value), uses: Number(uses.value), approved_by: $('name').value });
    });
    this.element.querySelector('.deny').addEventListener('click', () => this.canDeny() && openDenyDialog(this.hash));
    return this.element;
  }

  canApprove() {
    return this.isPending && !this.isDeciding && !this.minRefreshNumber && !this.isMismatch;
  }

  canDeny() {
    return !this.isDeciding && !this.minRefreshNumber && (this.isPending || this.decisions?.at(-1)?.decision === 'approved');
  }

  loadText() {
    if (this.hasText) return null;
    this.textPromise ??= callAPI(`text?hash=${encodeURIComponent(this.hash)}`)
      .catch((error) => ({ sections: [], unavailable: error.message, isMismatch: error.status === 409 }))
      .then(({ sections, unavailable, isMismatch }) => {
        this.textPromise = null;
        this.hasText = !unavailable;
        this.isMismatch = isMismatch;
        this.searchText = sections.map((section) => section.text).join('\n');
        const element = this.getElement();
        const label = element.querySelector('.text-status');
        setText(label, unavailable ? 'Text unavailable' : 'Text verified against the hash').className = `text-status ${unavailable ? 'warning' : 'good'}`;
        element.querySelector('.text').replaceChildren(...(unavailable ? [createElement('p', isMismatch ? 'bad' : 'quiet', unavailable)] : []));
        for (const section of sections) element.querySelector('.text').append(createElement('p', 'quiet', section.label), createElement('pre', '', section.text));
        this.render();
      });
    return this.textPromise;
  }

  async decide(route, fields) {
    if (this.isDeciding || !$('name').reportValidity()) return;
    const noun = route === 'approve' ? 'approval' : 'denial';
    this.isDeciding = true;
    this.failureNote = '';
    this.isUnanswered = false;
    this.render();
    try {
      await callAPI(route, { proposal_hash: this.hash, ...fields });
    } catch (error) {
      // Only a 4xx proves that nothing was written. Otherwise the next state tells.
      if (error.status < 500) this.failureNote = `Your ${noun} was not recorded: ${error.message}.`;
      else this.isUnanswered = error.message;
    }
    this.isDeciding = false;
    this.minRefreshNumber = refreshCount + 1;
    this.render();
    await refresh();
  }

  update(isPending, decisions, refreshNumber) {
    if (refreshNumber < this.minRefreshNumber) return;
    Object.assign(this, { isPending, decisions, minRefreshNumber: 0 });
    if (!isPending) this.isUnanswered = false;
  }

  describeStatus() {
    if (this.isDeciding || this.minRefreshNumber) return ['warning', this.isDeciding ? 'Recording…' : 'Checking the result…'];
    const latest = this.decisions?.at(-1);
    const callCount = (this.decisions ?? []).reduce((sum, row) => sum + row.call_count, 0);
    const runs = formatCount(callCount, 'time');
    if (this.isPending && this.isUnanswered) return ['bad', `Still pending: your decision was not confirmed (${this.isUnanswered}).`];
    if (this.isPending) return ['', callCount ? `Pending again; it has already run ${runs}.` : ''];
    if (!latest) return ['quiet', 'No longer pending.'];
    if (latest.decision === 'denied' && callCount) return ['warning', `Already ran ${runs}. Later calls are denied by ${latest.by}.`];
    if (latest.decision === 'denied') return ['bad', `Denied by ${latest.by}.`];
    return ['good', `Approved by ${latest.by}; uses left: ${latest.uses_left}.${callCount ? ` It ran ${runs}.` : ''}`];
  }

  render() {
    if (!this.element) return;
    const [level, text] = this.describeStatus();
    setText(this.element.querySelector('.result'), `${text} ${this.failureNote}`.trim()).className = `result ${this.failureNote ? 'bad' : level}`;
    setText(this.element.querySelector('.age'), `${formatDuration(Date.now() / 1000 - this.request.requested_at)} ago`);
    this.element.classList.toggle('decided', !this.isPending);
    // Unlike the disabled attribute, this keeps the keyboard focus.
    this.element.querySelector('.primary').ariaDisabled = this.canApprove() ? null : 'true';
    this.element.querySelector('.deny').ariaDisabled = this.canDeny() ? null : 'true';
  }
}

const requestPager = new Pager($('requests'), async () => {
  if (requestPager.query) for (const card of cards.values()) await card.loadText();
  $('pending').replaceChildren();
  renderCards();
});

function renderCards() {
  const page = requestPager.selectPage([...cards.values()], CARDS_PER_PAGE, (card) => JSON.stringify(card.request) + card.searchText);
  for (const card of page) {
    const element = card.getElement();
    if (!element.isConnected) $('pending').append(element);
    if (card.isPending || card.hasText === undefined) card.loadText();
    card.render();
  }
  $('clear-decided').disabled = cards.values().every((card) => card.isPending);
}

function updateCards(state, refreshNumber) {
  const pendingHashes = new Set(state.pending.map((request) => request.proposal_hash));
  const decisionsByHash = Map.groupBy(state.history.filter((row) => row.evidence !== 'removed'), (row) => row.proposal_hash);
  for (const request of state.pending) if (!cards.has(request.proposal_hash)) cards.set(request.proposal_hash, new Card(request));
  for (const card of cards.values()) card.update(pendingHashes.has(card.hash), decisionsByHash.get(card.hash), refreshNumber);
  renderCards();
}

$('clear-decided').addEventListener('click', () => {
  for (const card of cards.values()) if (!card.isPending && !card.isDeciding) cards.delete(card.hash);
  $('pending').replaceChildren();
  renderCards();
});

function openDenyDialog(hash) {
  setText($('deny-subject'), hash);
  $('deny-reason').value = '';
  $('deny-dialog').dataset.hash = hash;
  $('deny-dialog').showModal();
}

$('deny-cancel').addEventListener('click', () => $('deny-dialog').close());
$('deny-dialog').addEventListener('submit', async (event) => {
  event.preventDefault();
  $('deny-dialog').close();
  const { hash } = $('deny-dialog').dataset;
  const card = cards.get(hash) ?? new Card({ proposal_hash: hash }); // an approval that is revoked from the history
  await card.decide('deny', { reason: $('deny-reason').value, denied_by: $('name').value });
  if ($('history').hidden) return;
  setText($('history-result'), card.failureNote || (card.isUnanswered ? `Your denial was not confirmed (${card.isUnanswered}).` : 'Later calls are denied.'));
  renderHistory();
});
