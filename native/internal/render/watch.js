// Runs in every frame before the page's own scripts, to tell when they have finished drawing.
(() => {
  /** A timer is waited for if it is due this soon after the page last grew. */
  const timerPatience = 2500;
  /** A page whose changes add nothing, such as a clock, is left after this long. */
  const changePatience = 1000;
  /** A page that is still nearly empty gets this long to begin. */
  const emptyPatience = 3000;
  const maxElements = 300_000;
  const maxLoadsByScrolling = 20;
  const maxScrollStops = 200;

  const { setTimeout, setInterval, clearTimeout, requestAnimationFrame, IntersectionObserver } = window;
  const now = performance.now.bind(performance);
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

  const page = { roots: new Map(), editedSheets: new WeakSet(), stopped: false, loaded, settle };
  Object.defineProperty(window, "__channelbar", { value: page });
  performance.setResourceTimingBufferSize(2000);

  // These have no network to use, and a page that finds them missing does without.
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport", "SharedWorker"]) delete window[name];
  delete Navigator.prototype.serviceWorker;

  /** Replaces a method with one that is given a way to call the original. */
  function wrap(owner, name, around) {
    const original = owner[name];
    owner[name] = function (...args) {
      return around.call(this, () => original.apply(this, args), args);
    };
  }

  let changedAt = 0;
  let grewAt = 0;
  let measuredAt = -1;
  let size = 0;
  const changes = new MutationObserver(() => {
    changedAt = now();
  });
  const contentChanges = { childList: true, characterData: true, subtree: true };
  changes.observe(document, contentChanges);
  wrap(Element.prototype, "attachShadow", function (attach) {
    const root = attach();
    page.roots.set(this, root);
    changes.observe(root, contentChanges);
    return root;
  });

  function measure() {
    if (changedAt < measuredAt) return;
    measuredAt = now();
    let elements = 0;
    let text = 0;
    for (const root of [document.documentElement, ...page.roots.values()]) {
      elements += root?.querySelectorAll("*").length ?? 0;
      text += root?.textContent.length ?? 0;
    }
    if (elements > maxElements) throw new Error("the page grows without end");
    if (elements + text > size) [size, grewAt] = [elements + text, now()];
  }

  /** Each timer that has yet to run, with a test of whether it is worth waiting for. */
  const timers = new Map();
  const run = (handler, args) => !page.stopped && (typeof handler === "function" ? handler : Function(handler))(...args);
  window.setTimeout = (handler, delay, ...args) => {
    const due = now() + (Number(delay) || 0);
    const id = setTimeout(() => timers.delete(id) && run(handler, args), delay);
    timers.set(id, () => due <= grewAt + timerPatience);
    return id;
  };
  window.setInterval = (handler, delay, ...args) => {
    let ticks = [now(), 0, 0];
    const id = setInterval(() => {
      ticks = [now(), ticks[0], ticks[1]];
      run(handler, args);
    }, delay);
    timers.set(id, () => ticks[2] <= grewAt && ticks[0] + (Number(delay) || 0) <= grewAt + changePatience);
    return id;
  };
  window.clearTimeout = window.clearInterval = (id) => {
    timers.delete(id);
    clearTimeout(id);
  };

  let requests = 0;
  function track(promise) {
    requests++;
    const ended = () => {
      requests--;
      changedAt = now();
    };
    promise.then(ended, ended);
    return promise;
  }
  wrap(window, "fetch", (call) => track(call()));
  for (const name of ["text", "json", "blob", "arrayBuffer"]) wrap(Response.prototype, name, (call) => track(call()));
  wrap(XMLHttpRequest.prototype, "send", function (send) {
    // Listening first, as a synchronous request ends within send.
    const ended = new Promise((resolve) => this.addEventListener("loadend", resolve));
    send();
    if (this.readyState !== XMLHttpRequest.DONE) track(ended);
  });

  for (const name of ["insertRule", "deleteRule", "addRule", "removeRule"]) {
    wrap(CSSStyleSheet.prototype, name, function (call) {
      page.editedSheets.add(this);
      return call();
    });
  }
  // WebGL would otherwise have cleared its picture before it is read.
  wrap(HTMLCanvasElement.prototype, "getContext", (call, args) => {
    if (String(args[0]).includes("webgl")) args[1] = { ...args[1], preserveDrawingBuffer: true };
    return call();
  });

  /** Elements whose coming into view the page waits for. */
  const unseen = new Set();
  const sightings = new IntersectionObserver((entries) => {
    for (const entry of entries) if (entry.isIntersecting) unseen.delete(entry.target);
  });
  const sight = sightings.observe.bind(sightings);
  wrap(IntersectionObserver.prototype, "observe", (observe, [target]) => {
    observe();
    unseen.add(target);
    sight(target);
  });
  let listensToScrolling = false;
  wrap(EventTarget.prototype, "addEventListener", (add, [type]) => {
    listensToScrolling ||= type === "scroll";
    return add();
  });

  function loaded() {
    return document.readyState === "complete" || new Promise((resolve) => document.addEventListener("readystatechange", () => document.readyState === "complete" && resolve(true)));
  }

  function isNearlyEmpty() {
    const shown = page.roots.size > 0 || document.querySelector("canvas, img, iframe, frame, svg, input");
    return !shown && (document.body?.innerText.trim().length ?? 0) < 20;
  }

  function isBusy(since, quiet) {
    measure();
    const time = now();
    const changing = time - changedAt < quiet && time - Math.max(grewAt, since) < changePatience;
    const waiting = requests > 0 || [...timers.values()].some((isWorthIt) => isWorthIt());
    return changing || waiting || time - since < quiet || (time - grewAt < emptyPatience && isNearlyEmpty());
  }

  let scrollStops = 0;
  let loadsByScrolling = 0;
  let scrolledHeight = 0;

  /** Shows the page what it has not seen, and reports whether there was any. */
  async function scroll() {
    const height = document.scrollingElement?.scrollHeight ?? 0;
    const listens = listensToScrolling || window.onscroll || document.onscroll;
    if (loadsByScrolling++ >= maxLoadsByScrolling) return false;
    let moved = false;
    if (listens && height > Math.max(scrolledHeight, innerHeight)) {
      const step = Math.max(innerHeight, height / maxScrollStops);
      for (let top = scrolledHeight; top < height; top += step) {
        scrollTo({ top: top + step, behavior: "instant" });
        document.dispatchEvent(new Event("scroll", { bubbles: true }));
      }
      [scrolledHeight, moved] = [height, true];
      await frame();
    }
    for (const element of [...unseen]) {
      if (!unseen.delete(element) || !element.checkVisibility() || scrollStops++ >= maxScrollStops) continue;
      element.scrollIntoView({ block: "center", behavior: "instant" });
      moved = true;
      await frame();
    }
    if (moved) grewAt = now();
    return moved;
  }

  /** Waits for so many milliseconds of quiet, with all of the page seen, and goes back to its top. */
  async function settle(quiet) {
    await frame();
    do {
      for (const since = now(); isBusy(since, quiet); ) await sleep(10);
    } while (await scroll());
    if (scrollY > 0) {
      scrollTo({ top: 0, behavior: "instant" });
      await frame();
    }
    await Promise.all([...document.querySelectorAll("iframe, frame")].map((child) => page.drawnInPlace(child)?.settle(0)));
    return true;
  }

  /** A frame with no address of its own cannot be crawled, so it is stored inside its page. */
  page.drawnInPlace = (child) => (/^(about|blob):/.test(child.contentDocument?.URL ?? "") || (child.contentDocument && !child.src) ? child.contentWindow.__channelbar : undefined);
})();
