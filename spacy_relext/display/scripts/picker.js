// A dialog that asks for one of some choices, by click, by number, or by typing and Enter.

import { $, button, element, fillWith } from "./dom.js";

// With `takesNew`, what was typed is a choice too. Esc closes the dialog without an answer.
export function pick(question, choices, onAnswer, { takesNew = false } = {}) {
  const answer = $("answer");
  const row = (choice, ...children) => {
    const choose = () => {
      $("picker").close();
      answer.blur();
      onAnswer(choice, choices.indexOf(choice));
    };
    return button("row", choose, ...children);
  };

  function drawChoices() {
    const typed = answer.value.trim();
    const isTyped = (choice) => choice.toLowerCase() === typed.toLowerCase();
    const rows = choices
      .filter((choice) => choice.toLowerCase().includes(typed.toLowerCase()))
      .sort((a, b) => isTyped(b) - isTyped(a))
      .map((choice, n) => row(choice, choice, !typed && n < 9 ? element("kbd", "", n + 1) : ""));
    if (takesNew && typed && !choices.includes(typed)) rows.push(row(typed, `New: ${typed}`));
    fillWith($("choices"), rows);
  }

  answer.oninput = drawChoices;
  answer.onkeydown = (event) => {
    const number = event.key === "Enter" ? 1 : !answer.value && Number(event.key);
    const chosen = $("choices").children[number - 1];
    if (!chosen || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    chosen.click();
  };
  answer.value = "";
  answer.placeholder = takesNew ? "Type to narrow down, or a new one" : "Type to narrow down";
  $("question").textContent = question;
  drawChoices();
  $("picker").showModal();
}
