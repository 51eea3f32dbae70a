// Drafts and actions.

let isSubmitting = false;

const getDraftKey = (form) => `draft ${getElement("nav").dataset.scope} ${form.dataset.draft}`;

// The result includes the idempotency key, which the form keeps until its action succeeds.
function readFields(form) {
  const fields = { key: (form.dataset.key ??= crypto.randomUUID()) };
  for (const field of form.querySelectorAll("[name]")) fields[field.name] = field.type === "checkbox" ? field.checked : field.value;
  return fields;
}

function saveDraft(form) {
  const state = form.querySelector(".draft-state");
  try {
    localStorage.setItem(getDraftKey(form), JSON.stringify(readFields(form)));
    state.textContent = form.querySelector("[type=file]").files.length ? "Draft saved, without its attachments" : "Draft saved";
  } catch {
    state.textContent = "Draft not saved: the browser's storage is full";
  }
}

function setField(field, value) {
  if (field.options && ![...field.options].some((option) => option.value === value)) field.add(new Option(value, value));
  field[field.type === "checkbox" ? "checked" : "value"] = value;
}

function restoreDraft() {
  const form = getElement("form[data-draft]");
  if (!form) return;
  const draft = JSON.parse(localStorage.getItem(getDraftKey(form)));
  form.reset();
  form.dataset.key = draft?.key ?? crypto.randomUUID();
  form.querySelector(".draft-state").textContent = draft ? "Draft restored" : "";
  if (draft) form.querySelectorAll("[name]").forEach((field) => setField(field, draft[field.name]));
}

function startReply(note) {
  const form = getElement("form[data-draft]");
  if (note) setField(form.elements.note, note);
  form.elements.body.focus();
}

async function readAttachments(form) {
  const input = form.querySelector("[type=file]");
  const files = [...(input?.files ?? [])];
  if (files.reduce((total, file) => total + file.size, 0) > input?.dataset.maxBytes) {
    throw new Error(`The attachments are over the limit of ${input.dataset.maxBytes} bytes in total.`);
  }
  return Promise.all(files.map(async (file) => ({ name: file.name, content: (await file.bytes()).toBase64() })));
}

async function submitAction(form) {
  if (isSubmitting || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const fields = readFields(form);
  const draftKey = form.dataset.draft && getDraftKey(form);
  if (draftKey) saveDraft(form);
  isSubmitting = true;
  form.ariaBusy = "true";
  try {
    const body = JSON.stringify({ ...fields, attachments: await readAttachments(form) });
    const result = await (await sendRequest(`/api/${form.dataset.action}`, { method: "POST", body })).json();
    // Text that was typed during the request is still a draft.
    if (draftKey && localStorage.getItem(draftKey) === JSON.stringify(fields)) localStorage.removeItem(draftKey);
    showResult(result.message);
    if (result.link && form.isConnected) navigateTo(result.link);
    else await refreshView({ isForced: true });
  } catch (error) {
    const output = form.isConnected && form.querySelector(".error");
    if (output) output.textContent = error.message;
    else showResult(error.message);
  } finally {
    isSubmitting = false;
    form.ariaBusy = null;
  }
}
