// Keyboard shortcuts. The page works without this file.

// A held key, or the second click of a double click, would land on the next pair before it has been read.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.altKey || event.metaKey || event.target.matches("textarea")) return;
  for (const button of document.querySelectorAll("[aria-keyshortcuts]")) {
    if (button.getAttribute("aria-keyshortcuts").split(" ").includes(event.key)) button.click();
  }
});
