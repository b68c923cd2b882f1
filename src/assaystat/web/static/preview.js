"use strict";

// Keeps the preview in step with the fields. `all` comes from page.js.
function followFields(form) {
  const fieldNamed = (name, within = form) => within.querySelector(`[data-field="${name}"]`);
  let latest = 0;
  let timer;

  function changed(delay) {
    const own = ++latest;
    clearTimeout(timer);
    document.getElementById("reading").setAttribute("aria-busy", "true");
    timer = setTimeout(() => refresh(own), delay);
  }

  async function refresh(own) {
    const entries = [...new FormData(form)].filter(([, value]) => typeof value === "string");
    const body = new URLSearchParams(entries.filter(([name]) => !name.endsWith("-pasted")));
    const answer = await fetch(form.dataset.preview, { method: "POST", body }).catch(() => null);
    const text = answer?.ok && (await answer.text());
    if (own !== latest) return;
    const shown = document.getElementById("reading");
    if (!text) return (shown.textContent = "There is no preview. Is assaystat still running?");
    const fresh = new DOMParser().parseFromString(text, "text/html");
    all("[autofocus]", fresh).forEach((control) => control.removeAttribute("autofocus"));
    showReading(shown, fresh.getElementById("reading"));
    document.getElementById("problem").textContent = fresh.getElementById("problem").textContent;
    all("[data-field]", fresh).forEach(showField);
    sumUpLists();
  }

  function showReading(shown, fresh) {
    const scrolled = shown.querySelector(".preview")?.scrollLeft;
    const focused = all("select", shown).indexOf(document.activeElement);
    shown.replaceChildren(...fresh.children);
    shown.removeAttribute("aria-busy");
    shown.querySelector(".preview")?.scrollTo(scrolled, 0);
    all("select", shown)[focused]?.focus({ preventScroll: true });
  }

  // A field is replaced only if what it offers has changed, and never while it is in use.
  function showField(fresh) {
    let field = fieldNamed(fresh.dataset.field);
    if (!field) return;
    const [unfolded, faulty] = [!fresh.closest(".more"), fresh.classList.contains("faulty")];
    if (!field.contains(document.activeElement)) {
      if (field.dataset.offer !== fresh.dataset.offer) {
        field.replaceWith((field = fresh));
        field.dispatchEvent(new Event("offered", { bubbles: true }));
      }
      if (unfolded && field.closest(".more")) document.getElementById("common").append(field);
    }
    const [usual, list] = ['option[value=""]', "[data-otherwise]"];
    all(usual, field).forEach((own) => (own.text = fresh.querySelector(usual)?.text ?? own.text));
    all(list, field).forEach((own) => Object.assign(own.dataset, fresh.querySelector(list)?.dataset));
    field.classList.toggle("faulty", faulty);
    field.querySelector(".error").textContent = fresh.querySelector(".error").textContent;
    all("[aria-describedby]", field).forEach((control) => (control.ariaInvalid = faulty || null));
  }

  function setRole(column, role) {
    for (const field of all("[data-names-columns]", form)) {
      const chosen = field.dataset.field === role;
      if (chosen) all("[type=text]", field).forEach((box) => (box.value = ""));
      for (const choice of all("option, [type=checkbox]", field)) {
        if (choice.value === column) choice["checked" in choice ? "checked" : "selected"] = chosen;
      }
    }
  }

  function sumUpLists() {
    for (const list of all(".several", form)) {
      const summary = list.firstElementChild;
      const values = all(":checked, textarea", list).map((each) => each.value).filter(Boolean);
      summary.textContent = values.join(", ") || summary.dataset.otherwise;
    }
  }

  function edited({ target }) {
    if (target.type === "file" || target.name === "sheet" || target.name.endsWith("-pasted")) return;
    if (target.matches(".role")) setRole(target.closest("th").dataset.column, target.value);
    // A list and the box beside it are one entry, so the later of the two replaces the other.
    const other = target.matches(".pair > *") && (target.nextElementSibling ?? target.previousElementSibling);
    if (other && target.value) other.value = "";
    sumUpLists();
    const typing = target.matches("textarea, [type=text]");
    if (document.getElementById("reading")?.dataset.live) changed(typing ? 400 : 0);
  }

  form.addEventListener("input", edited);
  sumUpLists();
}

function takeAnyFile(form) {
  const input = form.elements.data;
  function send() {
    if (input.files[0]?.size > form.dataset.mostBytes) {
      form.querySelector(".error").textContent = form.dataset.tooLarge;
    } else if (input.files.length) {
      form.requestSubmit();
    }
  }
  input.addEventListener("change", send);
  addEventListener("pageshow", () => form.reset());
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    input.files = event.dataTransfer.files;
    send();
  });
}

all("#analysis").forEach(followFields);
all("#any-file").forEach(takeAnyFile);
