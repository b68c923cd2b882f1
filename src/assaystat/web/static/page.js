"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function prepareForm(form) {
  // Without the Run button, sending the form brings it back with a preview.
  const preview = () => form.requestSubmit();

  function takeFile(input) {
    if (input.files[0]?.size > form.dataset.mostBytes) {
      input.value = "";
      document.getElementById(`${input.name}-error`).textContent = form.dataset.tooLarge;
    } else if (input.files.length) {
      preview();
    }
  }

  form.addEventListener("change", ({ target }) => {
    if (target.type === "file") takeFile(target);
    else if (target.name === "sheet") preview();
  });

  // A file dropped beside its box would otherwise replace the page.
  const inputAt = (target) => (target.closest(".drop") ?? form).querySelector("[type=file]");
  const mark = (input) => all(".drop").forEach((box) => box.classList.toggle("over", box.contains(input)));
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    mark(inputAt(event.target));
  });
  document.addEventListener("dragleave", () => mark(null));
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    mark(null);
    const name = event.dataTransfer.files[0].name.toLowerCase();
    const input = all("[accept]", form).find((own) => name.endsWith(own.accept)) ?? inputAt(event.target);
    if (!input) return;
    input.files = event.dataTransfer.files;
    takeFile(input);
  });

  // Cells may be pasted into their box, or anywhere outside the other fields.
  document.addEventListener("paste", (event) => {
    const box = event.target.closest("textarea, [type=text]") ?? form.elements["data-pasted"];
    const text = event.clipboardData.getData("text/plain");
    if (!box?.name.endsWith("-pasted") || (box === event.target && box.value) || !text.trim().includes("\n")) return;
    event.preventDefault();
    box.value = text;
    preview();
  });

  form.querySelector(".faulty")?.scrollIntoView({ block: "center" });
}

async function followProgress(bar) {
  const label = bar.labels[0];
  for (;;) {
    const response = await fetch(bar.dataset.source).catch(() => null);
    if (!response) return (label.textContent = "assaystat has stopped. Start it again to go on.");
    const state = response.ok && (await response.json());
    // Cancel loads the next page itself, which a reload would cut short.
    if (!state.running) return label.closest("[aria-busy]") || location.reload();
    const text = `${state.description}…`;
    if (label.textContent !== text) label.textContent = text;
    if (state.total) Object.assign(bar, { max: state.total, value: state.done });
    else bar.removeAttribute("value");
  }
}

function prepareReport(frame) {
  // The frame grows with the report, so that there is one scroll bar.
  function fit() {
    const report = frame.contentDocument.documentElement;
    if (frame.contentDocument.URL === "about:blank") return;
    new ResizeObserver(() => (frame.style.height = `${report.offsetHeight + 3}px`)).observe(report);
  }
  frame.addEventListener("load", fit);
  if (frame.contentDocument.readyState === "complete") fit();

  // A printed frame is cut through its charts, so on paper a copy of the report takes the page.
  addEventListener("beforeprint", () => {
    const parts = all("head > style, main", frame.contentDocument);
    const copies = parts.map((part) => document.importNode(part, true));
    const hidePage = (hidden) => {
      document.styleSheets[0].disabled = hidden;
      all("body > *").forEach((part) => (part.hidden = hidden));
    };
    hidePage(true);
    document.body.append(...copies);
    const restore = () => (copies.forEach((copy) => copy.remove()), hidePage(false));
    addEventListener("afterprint", restore, { once: true });
  });
  const button = document.getElementById("print");
  button.hidden = false;
  button.addEventListener("click", () => print());

  for (const copy of all("[data-copy]")) {
    copy.hidden = false;
    copy.addEventListener("click", async () => {
      await navigator.clipboard.writeText(document.getElementById(copy.dataset.copy).textContent);
      copy.textContent = "Copied";
    });
  }
}

addEventListener("submit", ({ target }) => target.setAttribute("aria-busy", "true"));
addEventListener("pageshow", () => all("form").forEach((form) => form.removeAttribute("aria-busy")));
all("#analysis").forEach(prepareForm);
all("#progress").forEach(followProgress);
all("#report").forEach(prepareReport);
