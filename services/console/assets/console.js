// Every page works without this. It adds the theme switch, live regions, a key for the search box
// and a guard against double clicks.
"use strict";

const root = document.documentElement;
root.classList.add("scripted");

// Storage can be forbidden, and the theme then lasts for one page.
function rememberedTheme(theme) {
  try {
    if (theme) localStorage.setItem("tollgate-theme", theme);
    return localStorage.getItem("tollgate-theme");
  } catch {
    return theme;
  }
}

function switchTheme() {
  const shown = root.dataset.theme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.theme = rememberedTheme(shown === "dark" ? "light" : "dark");
}

// Renews a region from the same page, for as long as the server marks it with data-refresh.
async function keepFresh(region) {
  while (region.dataset.refresh) {
    await new Promise((resolve) => setTimeout(resolve, Number(region.dataset.refresh)));
    if (document.hidden || document.querySelector('#pause[aria-pressed="true"]')) continue;
    const fresh = await fetchRegion(region.id);
    region.classList.toggle("stale", !fresh);
    const focused = region.contains(document.activeElement) ? document.activeElement : null;
    // A link that has the keyboard's focus must not vanish from under it.
    if (!fresh || fresh.isEqualNode(region) || (focused && !focused.id && focused.matches(":focus-visible"))) continue;
    region.replaceWith(fresh);
    region = fresh;
    if (focused?.id) document.getElementById(focused.id)?.focus({ preventScroll: true });
  }
}

async function fetchRegion(id) {
  try {
    const response = await fetch(location.href);
    // The session has ended or the run is forgotten, and the whole page will say so.
    if ([401, 403, 404].includes(response.status)) location.reload();
    return new DOMParser().parseFromString(await response.text(), "text/html").getElementById(id);
  } catch {
    return null;
  }
}

if (rememberedTheme()) root.dataset.theme = rememberedTheme();

addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("[data-refresh]").forEach(keepFresh);
  document.getElementById("theme")?.addEventListener("click", switchTheme);
  document.getElementById("pause")?.addEventListener("click", ({ target }) => {
    target.ariaPressed = String(target.ariaPressed !== "true");
  });
  // Dates outrank a period, so choosing a period clears them.
  document.querySelector('select[name="period"]')?.addEventListener("change", ({ target }) => {
    target.form.querySelectorAll('[type="date"]').forEach((date) => (date.value = ""));
  });
  // On a phone the menu is a row that scrolls.
  const current = document.querySelector('[aria-current="page"]');
  current?.parentElement.scrollTo(current.offsetLeft - 110, 0);
});

// The server carries a form out once in any case. This keeps a second click from cancelling the first one's page.
addEventListener("submit", (event) => {
  const form = event.target;
  if (!("once" in form.dataset)) return;
  if (form.ariaBusy === "true") return event.preventDefault();
  form.ariaBusy = "true";
  // The page stays if loading is stopped, and the form must then work again.
  setTimeout(() => (form.ariaBusy = null), 5000);
});

addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.closest("input, textarea, select") && document.getElementById("search")) {
    event.preventDefault();
    document.getElementById("search").select();
    document.getElementById("search").focus();
  }
});
