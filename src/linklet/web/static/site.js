// Copy buttons, the list of time zones and live figures. Every page works without them.

for (const button of document.querySelectorAll("[data-copy]")) {
  const source = document.getElementById(button.dataset.copy);
  button.hidden = false;
  button.focus();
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

const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
for (const zone of new Set([ownZone, "UTC", ...Intl.supportedValuesOf("timeZone")])) {
  document.getElementById("zones")?.append(new Option(zone));
}

// Change only what differs, so that focus, selection and open details stay as they are.
function patch(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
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
  try {
    if (document.hidden) return;
    const response = await fetch(location.href);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const shown of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(shown.id);
      if (fresh) patch(shown, fresh);
    }
  } catch {
    // The server is away for now; the next round tries again.
  } finally {
    setTimeout(refresh, 2000);
  }
}

if (document.querySelector("[data-live]")) setTimeout(refresh, 2000);
