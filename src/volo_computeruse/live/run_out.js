// Once the agent has finished, lets half a minute pass at once, so that a write held back behind Undo is made.
async (volo) => {
  const { native, quietly, nextFrame } = volo, RealDate = Date, realNow = Date.now;
  const SPAN = 31000, AFTERMATH = 3000, MAX_TICKS = 700, MAX_ROUNDS = 4;
  RealDate.now = () => realNow() + Math.round(volo.skipped);
  window.Date = new Proxy(RealDate, { construct: (_, args, target) => Reflect.construct(RealDate, args.length ? args : [RealDate.now()], target) });
  performance.now = () => native.now() + volo.skipped;

  const skipTo = (time) => (volo.skipped = Math.max(volo.skipped, time - native.now()));
  const nextTask = () =>
    new Promise((resume) => {
      const { port1, port2 } = new native.MessageChannel();
      (port1.onmessage = resume), port2.postMessage(0);
    });
  // React sets a countdown's next timer only once it has drawn, in a later task.
  const untilDrawn = async (slices) => {
    for (let turn = 0; turn < 10; turn++) await null; // what was awaiting it
    for (let turn = 0; slices < volo.slices && turn < 10; turn++) (slices = volo.slices), await nextTask();
  };

  // A poll is let through once. One that sets a new timer each time is known by its code, and by the timer that it
  // comes from, since two countdowns may share their code.
  const pending = new Set(volo.timers.values()), ticks = new Map(), origins = new Map();
  const kind = (timer) => (pending.has(timer) ? timer : `${origins.get(timer)} ${timer.site}`);
  const fire = (timer) => timer.fire ?? (volo.idlers?.has(timer.site) && timer.fireIfIdle);
  const runTimers = async (end) => {
    const isDue = (timer) => fire(timer) && timer.due <= end && (ticks.get(kind(timer)) ?? 0) < MAX_TICKS;
    for (const timer of volo.timers.values()) if (!origins.has(timer)) origins.set(timer, origins.size);
    for (let next; (next = [...volo.timers.values()].filter(isDue).sort((a, b) => a.due - b.due)[0]); ) {
      const { sends, slices } = volo;
      skipTo(next.due);
      quietly(fire(next));
      await untilDrawn(slices);
      for (const timer of volo.timers.values()) if (!origins.has(timer)) origins.set(timer, origins.get(next));
      ticks.set(kind(next), volo.sends > sends ? MAX_TICKS : (ticks.get(kind(next)) ?? 0) + 1);
    }
    skipTo(end);
  };

  // A toast may count down with an animation, leave with another, and only then set the timer that writes.
  await runTimers(native.now() + SPAN);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const isFinite = (each) => each.playState !== "finished" && each.effect?.getComputedTiming().endTime < Infinity;
    const animations = volo.animations().filter(isFinite);
    if (!animations.length) break;
    const { slices } = volo;
    for (const animation of animations) quietly(() => animation.finish());
    await nextFrame(), await nextFrame(), await untilDrawn(slices);
    await runTimers(native.now() + volo.skipped + AFTERMATH);
  }
}
