"use strict";

const FACETS = ["verdict", "rule", "namespace"];
const MOST_UNFOLDED = 200;

function readGroup(element) {
  const title = element.querySelector("h2").textContent;
  const findings = [...element.querySelectorAll(".finding")].map((finding) => ({
    element: finding,
    text: `${title} ${finding.textContent}`.toLowerCase(),
  }));
  return { element, findings, count: element.querySelector(".count") };
}

function applyFilter(form, groups) {
  const words = form.words.value.toLowerCase().split(/\s+/);
  const chosen = FACETS.filter((facet) => form[facet].value !== "");
  const wanted = chosen.map((facet) => form[facet].value);
  const matches = ({ element, text }) =>
    words.every((word) => text.includes(word)) &&
    chosen.every((facet, index) => element.dataset[facet] === wanted[index]);

  let shown = 0;
  let total = 0;
  for (const { element, findings, count } of groups) {
    let left = 0;
    for (const finding of findings) {
      const match = matches(finding);
      finding.element.toggleAttribute("hidden", !match);
      left += match;
    }
    element.hidden = left === 0;
    count.textContent = left === findings.length ? left : `${left} of ${findings.length}`;
    shown += left;
    total += findings.length;
  }
  form.shown.value = `${shown} of ${total} shown`;
  if (shown < total && shown <= MOST_UNFOLDED) {
    for (const { element } of groups) element.open ||= !element.hidden;
  }
}

const form = document.getElementById("filter");
if (form) {
  const groups = [...document.querySelectorAll(".group")].map(readGroup);
  for (const type of ["input", "change"]) {
    form.addEventListener(type, () => applyFilter(form, groups));
  }
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
  applyFilter(form, groups);
}
