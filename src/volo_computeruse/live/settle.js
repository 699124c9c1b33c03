// Resolves once this frame is still, or `budget` milliseconds have passed. It says what was pending then.
async (volo, { budget, endless, idle, shortTimer, peek, isFirst }) => {
  const { native } = volo, began = native.now(), deadline = began + budget, ignored = new Set([...endless, ...idle]);
  const awaited = () => [...volo.timers.values()].filter((timer) => timer.delay <= shortTimer && !ignored.has(timer.site));
  const endings = () =>
    volo.animations()
      .filter((animation) => animation.playState === "running" && animation.timeline === document.timeline)
      .map((animation) => [animation, animation.effect.getComputedTiming().endTime - animation.currentTime])
      .filter(([, left]) => left < Infinity);
  const loading = () => document.readyState !== "complete" || document.fonts.status === "loading";

  // A loop that goes round for longer than a short timer with nothing to show is as good as a long timer.
  // The time is not a round one, so that it does not race with the page's own timers.
  const IDLE_AFTER = 1.4 * shortTimer, idlers = (volo.idlers = new Set(idle));
  const all = (selector) => (volo.roots ?? [document]).flatMap((root) => [...root.querySelectorAll(selector)]);
  const signs = () => [volo.changes - volo.slowChanges, volo.sends, loading(), ...all("input,textarea,select").map((field) => field.value)].join();
  let { calm } = volo;
  const areIdle = (timers) => {
    if (!timers.length || all("canvas").length) return (calm = null), false; // nothing reports a drawing
    const now = signs();
    if (calm?.signs !== now) calm = { signs: now, since: native.now(), turns: new Map(volo.turns) };
    const goneRound = ({ site, delay }) => delay * (volo.turns.get(site) - (calm.turns.get(site) ?? 0)) > shortTimer;
    // Leaving just before a page's slower start-up is over would let each run meet that at another step.
    const isComing = ({ delay, repeats, due }) => delay > shortTimer && !repeats && due < deadline;
    return native.now() - calm.since > IDLE_AFTER && timers.every(goneRound) && ![...volo.timers.values()].some(isComing);
  };

  const sites = (volo.sites ??= new Map());
  // Where scripts are off, as in a sandboxed frame, no callback of ours runs either.
  const scriptless = matchMedia("(scripting: none)").matches;
  if (scriptless) volo.wakes++;
  else if (volo.hasSilentChange?.()) volo.wakes++;
  let still = budget <= 0 || scriptless, early = false;
  while (!still && !early && native.now() < deadline) {
    const before = volo.changes;
    await volo.nextFrame();
    await volo.nextFrame();
    const short = endings().filter(([, left]) => left <= shortTimer);
    short.forEach(([animation]) => animation.finish()); // its end is known, so there is no need to watch it
    if (short.length) calm = null;
    if (areIdle(awaited())) for (const { site } of awaited()) ignored.add(site), idlers.add(site);
    const timers = awaited();
    for (const timer of timers) sites.set(timer.site, native.now());
    still = !timers.length && !short.length && !loading() && (volo.restless || volo.changes === before);
    if (still && volo.changes === before) volo.restless = false; // it was only slow
    // The first peek is where plain Playwright returns, whether or not anything has changed yet.
    const isNews = isFirst || volo.changes !== volo.changesRead;
    early = !still && peek !== null && !volo.restless && isNews && native.now() - began >= peek && native.now() < deadline;
  }
  if (!still && !early) volo.restless = true;
  volo.changesRead = volo.changes;
  volo.calm = early ? calm : null; // a peek only interrupts the wait
  // A tick that no observer reports seldom changes anything, so looking into those takes at most a tenth of the time.
  if (volo.hasTicked) {
    const unobserved = volo.plainly(() => JSON.stringify([location.href, volo.readStorage()]));
    const isDue = budget > 0 || native.now() > volo.nextRead;
    if (isDue || unobserved !== volo.unobserved) volo.wakes++, (volo.hasTicked = false);
    volo.unobserved = unobserved;
  }
  const now = native.now();
  const timers = [...volo.timers.values()], moving = endings();
  const dues = [...timers.map((timer) => timer.due - now), ...moving.map(([, left]) => left)];
  const isPoll = ({ turns, alike } = {}) => turns > 1 && alike === turns;
  const onlyPolls = !volo.sockets.size && !moving.length && !loading() && timers.every((timer) => isPoll(volo.polls.get(timer.site)));
  return {
    document: volo.document,
    deposits: volo.deposits,
    draws: volo.draws,
    chores: volo.chores,
    asked: [...volo.asked],
    unasked: [...volo.unasked].filter(([, only]) => only).map(([request]) => request),
    version: `${volo.document} ${volo.changes} ${volo.wakes}`,
    early,
    parsed: document.readyState !== "loading",
    endless: still || early ? [] : [...sites].filter(([, seen]) => now - seen <= shortTimer).map(([site]) => site),
    idle: [...idlers].filter((site) => timers.some((timer) => timer.site === site)), // one that has ended is awaited anew
    cycle: onlyPolls ? Math.max(0, ...timers.map((timer) => timer.delay)) / 1000 : null,
    due: volo.sockets.size || loading() ? 0 : dues.length ? Math.max(0, Math.min(...dues)) / 1000 : null,
  };
}
