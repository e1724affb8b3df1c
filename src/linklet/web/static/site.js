// Copy buttons, the box's hint, the list of time zones and live parts. Every page works without them.

// The second click of a double click can land on the next page, where another row has slid under it.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("a, [method=post] button")) event.preventDefault();
}, true);

for (const button of document.querySelectorAll("[data-copy]")) {
  const source = document.getElementById(button.dataset.copy);
  button.hidden = false;
  if ("focus" in button.dataset) button.focus();
  button.addEventListener("click", async () => {
    if (navigator.clipboard) {
      await navigator.clipboard.writeText(source.textContent);
    } else {
      // The clipboard API exists only on https and localhost.
      getSelection().selectAllChildren(source);
      document.execCommand("copy");
    }
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

for (const form of document.querySelectorAll("[data-hints]")) {
  const box = form.elements.text;
  const hint = document.getElementById("hint");
  const usual = hint.matches(".error") ? [] : [...hint.childNodes];
  let timer;

  async function explain() {
    const text = box.value;
    let shown = usual;
    if (text.trim()) {
      const query = new URLSearchParams({ text, code: form.dataset.code });
      const answer = await fetch(`${form.dataset.hints}?${query}`).then((r) => r.json()).catch(() => ({}));
      shown = [answer.hint ?? answer.detail ?? ""];
    }
    if (text !== box.value) return;
    box.removeAttribute("aria-invalid");
    hint.className = "quiet";
    hint.replaceChildren(...shown);
  }

  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(explain, 150);
  });
}

const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
for (const zone of new Set([ownZone, "UTC", ...Intl.supportedValuesOf("timeZone")])) {
  document.getElementById("zones")?.append(new Option(zone));
}

// Change only what differs, so that focus, selection, typing and open details stay as they are.
function patch(shown, fresh) {
  if (shown.isEqualNode(fresh) || shown.name === "submission") return;
  if (shown.nodeName === "INPUT" && shown.value !== shown.defaultValue) return;
  if (shown.nodeName === "DETAILS") fresh.open = shown.open;
  const alike = shown.cloneNode().isEqualNode(fresh.cloneNode());
  if (alike && shown.childNodes.length === fresh.childNodes.length) {
    const children = [...fresh.childNodes];
    [...shown.childNodes].forEach((child, index) => patch(child, children[index]));
  } else {
    shown.replaceWith(fresh);
  }
}

async function refresh() {
  let isOver = false;
  try {
    if (document.hidden) return;
    const response = await fetch(location.href);
    // Asking again for what is gone would count as guessing at codes.
    if ([404, 410].includes(response.status)) return (isOver = true);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const shown of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(shown.id);
      if (fresh) patch(shown, fresh);
    }
  } catch {
    // The server is away for now; the next round tries again.
  } finally {
    if (!isOver) setTimeout(refresh, 2000);
  }
}

if (document.querySelector("[data-live]")) setTimeout(refresh, 2000);
