// A run's filmstrip, and the open screen beside the clean run's.
const FATES = {
  landed: ["write", "landed"],
  refused: ["fail", "did not land"],
  cut: ["gap", "may have landed"],
  held: ["gap", "held back"],
};
const framesOf = (run) => run.film?.frames.map(shared) ?? [];
const fateBadge = (fate) => badge(...FATES[fate]);
const faultsAt = (run, place) => run.film.faults.filter(([at]) => at === place).map(([, name]) => name);
const endsAt = (run, place) => went(run) && place === run.film.decisive;
let showsBefore = false;

function caption(frame, place) {
  if (frame.action) return `${frame.step}. ${brief(frame.action)}`;
  return place ? `A while after ${frame.step > 0 ? `step ${frame.step}` : "the start"}` : "The start";
}

function strip(task, run) {
  const thumbnails = framesOf(run).map((frame, place) => {
    const marks = [
      ...faultsAt(run, place).map((name) => ["fault", name]),
      ...(endsAt(run, place) ? [[run.outcome, `${run.outcome} here`]] : []),
      ...frame.writes.map(({ fate }) => [FATES[fate][0], `write ${FATES[fate][1]}`]),
      ...(frame.raised && !endsAt(run, place) ? [["fail", "raised"]] : []),
    ];
    const text = caption(frame, place);
    const tone = endsAt(run, place) ? run.outcome : faultsAt(run, place).length ? "fault" : null;
    return make(
      "a",
      { href: link(task, run, place), class: tone && `marked ${tone}`, title: text, "data-frame": place },
      screen(shared(frame.shot), {}, ""),
      make("p", {}, text),
      [...new Map(marks.map(([tone, words]) => [words, tone]))].slice(0, 3).map(([words, tone]) => make("p", { class: `toned ${tone}` }, words)),
    );
  });
  return make("div", { class: "strip", role: "group", "aria-label": "Filmstrip" }, thumbnails);
}

function showFrame() {
  const { run, frame: place, missing } = open;
  const { film } = run;
  const frames = framesOf(run);
  const frame = frames[place];
  const hasBefore = Boolean(frame.action) && place > 0;
  const isBefore = hasBefore && showsBefore;
  const pair = film.pairs?.length > 0 && shared(film.pairs[place]);
  const nearest = endsAt(run, place) && film.nearest;
  const words = pair && !isBefore && !nearest;
  const side = (label, before) => button(label, () => showBefore(before), { "aria-pressed": before === isBefore });
  const own = column((pair || nearest) && "This run", frames, place, isBefore, words && [orders(film, place, pair), only("Only here", pair.only_here)]);
  fill(
    "#frame",
    missing && make("p", { class: "notice gap", role: "alert" }, `This run has no screen ${missing[1]}. This is screen ${place + 1} of ${frames.length}.`),
    make(
      "div",
      { class: "line wraps" },
      faultsAt(run, place).map((name) => badge("fault", `fault: ${name}`)),
      endsAt(run, place) && badge(run.outcome, `${run.outcome} here`),
      make("h3", { class: "plain" }, caption(frame, place)),
      hasBefore && make("div", { class: "switch", role: "group", "aria-label": "Which screen" }, side("Before", true), side("After", false)),
    ),
    make("div", { class: "pair" }, own, nearest ? nearestColumn(nearest) : pair && cleanColumn(film, pair, isBefore)),
  );
}

function showBefore(before) {
  const hadFocus = document.activeElement.closest(".switch");
  showsBefore = before;
  if (open.run?.film) showFrame();
  if (hadFocus) one(".switch [aria-pressed=true]").focus();
}

const fact = (label, ...content) => make("div", { class: "line fact" }, label, make("div", {}, content));
const only = (label, lines) => lines.length > 0 && fact(span("faint small", label), lines.map((line) => make("p", {}, make("mark", {}, line))));

function orders(film, place, pair) {
  const [ours, theirs] = [film.frames[place], shared(film.clean)[pair.clean]].map((frame) => shared(shared(frame).shot).picture);
  const unseen = typeof ours === "number" && ours === theirs && make("p", { class: "faint" }, "No picture shows it, but an agent that reads the page's elements meets it.");
  return film.faults.map(([at, , order]) => at === place && order && fact(badge("fault", "planted"), folded(order), unseen));
}

function column(label, frames, place, isBefore, ...more) {
  const frame = frames[place];
  const shot = shared(frames[place - (isBefore && Boolean(frame.action) && place > 0)].shot);
  return make(
    "div",
    { class: "column" },
    figure(label, shot, isBefore || frame.target_stays ? frame : {}),
    shot.is_drawn && make("p", { class: "toned gap small" }, "No picture was recorded with this text in the fields, so it is drawn in."),
    frame.writes.map(({ text, fate, remarks }) => fact(fateBadge(fate), folded(text), remarks.map((each) => make("p", { class: "faint small" }, each)))),
    frame.raised && fact(badge("fail", "raised"), folded(frame.raised)),
    frame.is_last_try && make("p", { class: "faint small" }, "The run ended at this action, so this is the screen that it was made on."),
    more,
    frame.inferences.map((text) => make("p", { class: "faint small" }, `Replay answered this action by a rule: ${text}.`)),
    shot.text && make("details", {}, make("summary", {}, "The text of this screen"), make("pre", {}, shot.text)),
  );
}

function cleanColumn(film, pair, isBefore) {
  const frames = shared(film.clean).map(shared);
  const frame = frames[pair.clean];
  const label = `The ${film.beside}${pair.route === "other" ? " instead" : ""}`;
  const isOtherAction = pair.route === "other" || frame.step !== framesOf(open.run)[open.frame].step;
  return column(
    label,
    frames,
    pair.clean,
    isBefore,
    isOtherAction && fact(span("faint", "Its step"), folded(caption(frame, pair.clean))),
    !isBefore && (pair.same_screen ? make("p", { class: "faint small" }, "The two screens are the same.") : only("Only here", pair.only_clean)),
  );
}

function nearestColumn({ action, shot, differences }) {
  return make(
    "div",
    { class: "column" },
    figure("The nearest that is recorded", shared(shot), {}),
    fact(badge("", "recorded"), folded(brief(action))),
    differences.map((text) => fact(badge("gap", "differs"), folded(text))),
  );
}

function figure(label, shot, aim) {
  const address = make("figcaption", { title: present([shot.url, shot.title]).join("\n") }, label && make("b", {}, label, " "), span("faint", shot.url));
  const enlarge = () => {
    fill("#zoom", make("form", { method: "dialog" }, make("button", {}, "Close")), screen(shot, aim));
    one("#zoom").showModal();
  };
  const element = make("figure", {}, address, button(screen(shot, aim), enlarge, { title: "Enlarge" }));
  element.style.setProperty("--ratio", shot.viewport[0] / shot.viewport[1]);
  return element;
}

function screen({ picture, viewport: [width, height], title, url }, { target, point }, alt = `The page ${title ?? url ?? ""}`) {
  const placed = (classes, box) => {
    const mark = span(classes);
    box.forEach((length, index) => {
      mark.style[["left", "top", "width", "height"][index]] = `${(100 * length) / (index % 2 ? height : width)}%`;
    });
    return mark;
  };
  const band = (number) => make("img", { src: `data:image/webp;base64,${data.bands[number]}`, alt: "" });
  const absent = picture ? "This picture was left out to keep the file small. Gate this task alone to see it." : "There is no picture of this screen.";
  const element = span(
    "screen",
    typeof picture === "number" ? make("span", { class: "picture", role: alt ? "img" : null, "aria-label": alt || null }, shared(picture).map(band)) : alt && span("blank", absent),
    target && placed("target", target),
    point && placed("point", point),
  );
  element.style.aspectRatio = `${width} / ${height}`;
  return element;
}
