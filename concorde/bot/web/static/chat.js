// The conversation lives in this page only. Text goes in through textContent, so it is never taken for markup.

const [turns, composer, field, system] = ["turns", "composer", "message", "system"].map((id) => document.getElementById(id));
const messages = [];
const REMEMBERED = 41;

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function showStages({ lemmas, candidates, origin }) {
  const stages = add(turns, "div", "", "stages");
  add(stages, "p", `lemmas: ${lemmas.join(" ")}`);
  const table = add(stages, "table");
  const rows = candidates.slice(0, 6).map((one) => [
    one.score.toFixed(2), one.forward.toFixed(1), one.backward.toFixed(1), one.origin, one.lemmas.join(" "), one.exemplar ?? one.situation ?? "",
  ]);
  if (rows.length) rows.unshift(["score", "forward", "backward", "origin", "candidate", "exemplar"]);
  rows.forEach((cells, i) => {
    const row = add(table, "tr");
    for (const cell of cells) add(row, i ? "td" : "th", cell);
  });
  add(stages, "p", `reply: ${origin}`);
}

composer.addEventListener("submit", async (event) => {
  event.preventDefault();
  const asked = { role: "user", content: field.value };
  const button = composer.querySelector("button");
  button.disabled = true;
  field.value = "";
  add(turns, "p", asked.content, "text bubble mine");
  try {
    // An address that holds a password can't be fetched, and the browser sends that password anyway.
    const response = await fetch(new URL("v1/chat/completions", location.origin + location.pathname), {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ model: system.value, messages: [...messages, asked].slice(-REMEMBERED), explain: true }),
    });
    const result = await response.json();
    if (!response.ok) throw new Error(result.error.message);
    messages.push(asked, result.choices[0].message);
    showStages(result.explanation);
    add(turns, "p", result.choices[0].message.content, "text bubble");
  } catch (error) {
    add(turns, "p", error.message, "notice");
    field.value ||= asked.content;
  }
  button.disabled = false;
  scrollTo(0, document.body.scrollHeight);
});
