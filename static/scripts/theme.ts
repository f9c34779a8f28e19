// Loaded without `defer` in each page's head, so that a chosen theme is there at the first paint.

const key = "channelbar.theme.v1";
const root = document.documentElement;

try {
  const chosen = localStorage.getItem(key);
  if (chosen) root.dataset.theme = chosen;
} catch {
  // Storage is blocked: the system's theme applies.
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element && target.closest(".theme-switch"))) return;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  root.dataset.theme = theme;
  try {
    if (theme === system) localStorage.removeItem(key);
    else localStorage.setItem(key, theme);
  } catch {
    // Storage is blocked: the choice lasts until the page is left.
  }
});

export {};
