// A Ctrl-click's tab has no opener, so it cannot be held before it loads, and a service worker of the user's could
// take it anywhere. One that a script opens can be held.
for (const type of ["click", "auxclick"]) {
  addEventListener(type, (event) => {
    const link = event.composedPath().find((node) => node instanceof Element && node.matches("a[href],area[href]"));
    if (!link || !(event.button === 1 || event.ctrlKey || event.metaKey || event.shiftKey)) return;
    event.preventDefault();
    open(new URL(link.getAttribute("href"), link.baseURI), "_blank", "noopener");
  }, true);
}
