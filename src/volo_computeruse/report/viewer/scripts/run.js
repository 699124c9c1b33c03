// The right pane: one run, told in words and then in screens.
const WHY = { pass: "Why it passes", fail: "Why it is wrong", unsafe: "Why it is wrong", gap: "What that means" };
const NO_FILM =
  "This run has no screens: it was never made, its process was lost, or it comes from a JSON report. " +
  "A shard keeps the screens of passing runs only if it is given --html. The command shows the run's steps.";

function showRun(task, run) {
  const ledger = run.film?.ledger == null ? [] : shared(run.film.ledger);
  fill(
    "#run",
    runBar(task, run),
    run.events ? story(task, run) : make("p", { class: "faint" }, run.origin),
    run.film ? [strip(task, run), make("div", { id: "frame" })] : make("p", { class: "faint" }, NO_FILM),
    ledger.length > 0 && section("Writes", writesTable(ledger, run.film.beside)),
    run.gap && section("The gap in full", make("pre", {}, run.gap)),
  );
}

function runBar(task, run) {
  const place = placeIn(FAILURES);
  const move = (text, direction, label) => button(text, () => go(beyond(FAILURES, direction)), { "aria-label": label, title: label, "data-move": direction });
  const total = FAILURES.length.toLocaleString("en");
  const pager = make(
    "div",
    { class: "pager" },
    move("‹", -1, "Previous run that did not pass"),
    span("small", place < 0 ? `${total} did not pass` : `${place + 1} of ${total} that did not pass`),
    move("›", 1, "Next run that did not pass"),
  );
  return make(
    "div",
    { class: "line wraps" },
    run.outcome && badge(run.outcome),
    make("h2", {}, run.name),
    backButton(),
    FAILURES.length > 0 && pager,
    copier("Copy link", () => location.href.split("#")[0] + link(task, run, open.frame)),
  );
}

const backButton = () => data.kind !== "run" && button("↑ Grid", toGrid, { class: "narrow" });

function story(task, run) {
  const event = ({ text, step, frame, action, quote, aside }) => {
    const when = step ? `Step ${step}` : "Start";
    return make(
      "li",
      {},
      frame === null ? span("when", when) : make("a", { class: "when", href: link(task, run, frame) }, when),
      make("div", {}, action && [folded(brief(action), 120), " "], text, quote && make("blockquote", {}, folded(quote)), aside && span("faint", ` ${aside}`)),
    );
  };
  const shortened = run.shortened && ["Of this run's faults, ", code(run.shortened.join(",")), " alone is enough. That shorter run is the one shown here."];
  const notes = present([run.site_finding && `About the site: ${run.site_finding}`, run.notes]);
  const parts = [
    ["What happened", [shortened && make("p", {}, shortened), make("ol", {}, run.events.map(shared).map(event))]],
    [WHY[run.outcome], present(withCode(shared(run.why)))],
    ["What to change", shared(run.change).map((text) => make("p", {}, withCode(text)))],
    ["Notes", notes.map((note) => make("p", {}, note))],
    ["Run it again", present([run.reproduce && make("div", { class: "command line wraps" }, code(run.reproduce), copier("Copy", () => run.reproduce))])],
  ].filter(([, content]) => content.length);
  return make("dl", { class: `story ${run.outcome}` }, parts.map(([heading, content]) => [make("dt", {}, heading), make("dd", {}, content)]));
}

function writesTable(ledger, beside) {
  const rows = ledger.map(({ text, here, clean }) => [folded(text), here === clean ? here : make("mark", {}, here), clean]);
  return table("", ["Write", "This run", `The ${beside}`], rows);
}
