// A recording's own parts: its episodes, and what it sends and stores.
function showEpisodes(task) {
  const overview = make("a", { href: link(task), "data-runs": -1 }, "What it sends and stores");
  fill("#task", make("h2", { class: "unseen" }, "Contents"), make("p", {}, overview), grid(task));
}

function showInventory(task) {
  const row = ({ text, fate, remarks, where, run, frame }) =>
    present([
      make("div", {}, folded(text), remarks.map((remark) => make("p", { class: "toned gap small" }, remark))),
      fate && fateBadge(fate),
      make("a", { href: link(task, task.runs[run], frame) }, where),
    ]);
  const listed = (heading, heads, items) => section(heading, items.length ? table("", heads, items.map(row)) : make("p", {}, "None."));
  const writes = (inBrowser) => task.writes.filter((each) => each.stays_in_browser === inBrowser);
  fill(
    "#run",
    make("div", { class: "line" }, make("h2", {}, "What it sends and stores"), backButton()),
    task.ending && make("p", { class: "notice gap" }, task.ending),
    listed("Writes that it sends", ["Write", "Result", "Where"], writes(false)),
    listed("Writes to the browser's storage and cookies", ["Write", "Result", "Where"], writes(true)),
    listed("Other messages, which are taken to change nothing", ["Message", "Where"], task.messages),
    section("The file stores", table("holdings", ["What", "Which holds"], task.stored.map(({ what, detail }) => [what, withCode(detail)]))),
  );
}
