const STORED = "geokey.theme";
const root = document.documentElement;

export function applySavedTheme(): void {
  const saved = localStorage.getItem(STORED);
  if (saved) root.dataset.theme = saved;
}

/** Switching back to the system's own theme follows the system again. */
export function toggleTheme(): void {
  if (root.dataset.theme) {
    delete root.dataset.theme;
    localStorage.removeItem(STORED);
  } else {
    localStorage.setItem(STORED, matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark");
    applySavedTheme();
  }
}
