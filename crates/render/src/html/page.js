// The page reads well without this script, so the controls that need it start hidden.
"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const toast = document.getElementById("status");
let toastTimer;

for (const button of all("button.copy")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const code = button.parentElement.querySelector("code");
    try {
      await navigator.clipboard.writeText(code.textContent);
      toast.textContent = toast.dataset.copied;
    } catch {
      // Browsers keep the clipboard from pages served over plain HTTP.
      getSelection().selectAllChildren(code);
      toast.textContent = toast.dataset.selected;
    }
    clearTimeout(toastTimer);
    toastTimer = setTimeout(() => (toast.textContent = ""), 3000);
  });
}

for (const finder of all(".finder")) {
  finder.hidden = false;
  finder.addEventListener("input", ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    for (const area of all("tbody", finder.parentElement)) {
      const rows = all("tr:not(.area)", area);
      for (const row of rows) {
        const names = row.querySelector(".names") ?? row.querySelector("summary, .leaf");
        row.hidden = !names.textContent.toLowerCase().includes(wanted);
      }
      area.hidden = rows.every((row) => row.hidden);
    }
  });
}

for (const replay of all(".replay")) {
  const slider = replay.querySelector("input");
  const timed = all("[data-from]", replay);
  const show = () => {
    const step = slider.valueAsNumber;
    for (const part of timed) part.hidden = step < part.dataset.from || step >= part.dataset.until;
    for (const area of all(".area", replay)) {
      area.querySelector("output").value = all(".chip:not([hidden], .gone)", area).length;
    }
  };
  for (const button of all("[data-by]", replay)) {
    button.addEventListener("click", () => {
      slider.stepUp(button.dataset.by);
      show();
    });
  }
  for (const control of all(".controls, output", replay)) control.hidden = false;
  slider.addEventListener("input", show);
  show();
}
