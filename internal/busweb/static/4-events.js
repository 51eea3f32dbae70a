// Event handlers and startup.

function moveFocus(step) {
  const items = listElements("main :is(.row, a.line, article)");
  const index = items.findIndex((item) => item.contains(document.activeElement));
  items[Math.max(0, Math.min(items.length - 1, index + step))]?.focus();
}

const shortcuts = {
  o: () => navigateTo("#/overview"),
  i: () => navigateTo("#/inbox"),
  t: () => navigateTo("#/threads"),
  c: () => navigateTo("#/compose"),
  "/": () => (getElement("[name=q]") ? getElement("[name=q]").focus() : navigateTo("#/search")),
  r: () => getElement("[data-reply]") && startReply(document.activeElement.closest("article")?.querySelector("[data-reply]").dataset.reply),
  j: () => moveFocus(1),
  k: () => moveFocus(-1),
  ".": () => applyPendingView({ isForced: true }),
};

addEventListener("keydown", (event) => {
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Enter" && isModified) event.target.form.requestSubmit();
    else if (event.key === "Escape") getElement("main").focus({ preventScroll: true });
  } else if (!isModified && Object.hasOwn(shortcuts, event.key)) {
    event.preventDefault();
    shortcuts[event.key]();
  }
});

addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target.dataset.action) submitAction(event.target);
  else navigateTo(`#/search?${new URLSearchParams([...new FormData(event.target)].filter(([, value]) => value))}`);
});

addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.id === "update") applyPendingView({ isForced: true });
  else if (button?.dataset.reply) startReply(button.dataset.reply);
  else if (button?.dataset.download) downloadAttachment(button.dataset).catch((error) => showResult(error.message));
});

addEventListener("input", ({ target }) => target.form?.dataset.draft && saveDraft(target.form));

// Tabs share a draft, so that one cannot overwrite the text of another.
addEventListener("storage", ({ key }) => {
  const form = getElement("form[data-draft]");
  if (form && key === getDraftKey(form)) restoreDraft();
});

addEventListener("pointermove", (event) => (pointer = event.pointerType === "touch" ? null : { x: event.clientX, y: event.clientY }));
document.documentElement.addEventListener("pointerleave", () => (pointer = null));
addEventListener("scrollend", () => displayedHash === location.hash && history.replaceState({ scrollY }, ""));
addEventListener("hashchange", openView);

history.scrollRestoration = "manual";
openView().then(pollState);
