"use strict";

// What is entered is kept with the page's place in the browser's history, for Back and reload.
if (document.getElementById("analysis")) {
  const place = history.state?.place ?? crypto.randomUUID();
  if (!history.state) history.replaceState({ place }, "");

  // The server holds the files and the sheet, since the preview is made from them.
  const controls = () =>
    [...document.querySelectorAll("#analysis :is(input, select, textarea)")].filter(
      ({ name, type }) => name && name !== "sheet" && !["hidden", "file"].includes(type),
    );
  const isTick = (control) => control.type === "checkbox";
  const key = (control) => (isTick(control) ? `${control.name}=${control.value}` : control.name);
  const property = (control) => (isTick(control) ? "checked" : "value");

  const kept = () => new Map(JSON.parse(sessionStorage[place] ?? "[]"));

  function keep() {
    // It also holds pasted cells until they are edited, and they could fill the browser's storage.
    const own = controls().filter(({ name, value, defaultValue }) => !name.endsWith("-pasted") || value !== defaultValue);
    const entries = own.map((control) => [key(control), control[property(control)]]);
    // A list that depends on another field is offered only after that one is restored.
    const waiting = [...kept()].filter(([name]) => !name.endsWith("-pasted"));
    sessionStorage[place] = JSON.stringify([...new Map([...waiting, ...entries])]);
  }

  function restore(entries) {
    const changed = controls().filter(
      (control) => entries.has(key(control)) && entries.get(key(control)) !== control[property(control)],
    );
    for (const control of changed) {
      control[property(control)] = entries.get(key(control));
      control.closest(".more, .paste")?.setAttribute("open", "");
    }
    changed.at(-1)?.dispatchEvent(new Event("input", { bubbles: true }));
  }

  for (const type of ["input", "change", "submit"]) addEventListener(type, keep);
  for (const type of ["DOMContentLoaded", "offered"]) addEventListener(type, () => restore(kept()));
}

// A page that the browser froze would list the runs of an earlier time.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
