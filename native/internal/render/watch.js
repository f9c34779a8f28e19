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
  /** @type {(ms: number) => Promise<void>} */
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

  /** @type {Omit<Watched, "capture">} */
  const page = { roots: new Map(), editedSheets: new WeakSet(), stopped: false, loaded, settle, drawnInPlace };
  Object.defineProperty(window, "__channelbar", { value: page });
  performance.setResourceTimingBufferSize(2000);

  // These have no network to use, and a page that finds them missing does without.
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport", "SharedWorker"])
    Reflect.deleteProperty(window, name);
  Reflect.deleteProperty(Navigator.prototype, "serviceWorker");

  /**
   * Replaces a method with one that is given a way to call the original.
   * @template {object} Owner
   * @template Result
   * @param {Owner} owner
   * @param {keyof Owner} name
   * @param {(this: Owner, call: () => Result, args: unknown[]) => Result} around
   */
  function wrap(owner, name, around) {
    const original = /** @type {(...args: unknown[]) => Result} */ (owner[name]);
    /** @type {(this: Owner, ...args: unknown[]) => Result} */
    const wrapped = function (...args) {
      return around.call(this, () => original.apply(this, args), args);
    };
    Reflect.set(owner, name, wrapped);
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
    const root = /** @type {ShadowRoot} */ (attach());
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
      text += root?.textContent?.length ?? 0;
    }
    if (elements > maxElements) throw new Error("the page grows without end");
    if (elements + text > size) [size, grewAt] = [elements + text, now()];
  }

  /** @type {Map<number | undefined, () => boolean>} Each timer yet to run, and whether it is worth waiting for. */
  const timers = new Map();
  /** @type {(handler: TimerHandler, args: unknown[]) => void} */
  const run = (handler, args) =>
    !page.stopped && (typeof handler === "function" ? handler : Function(handler))(...args);
  window.setTimeout = (handler, delay, ...args) => {
    const due = now() + (Number(delay) || 0);
    const id = setTimeout(() => timers.delete(id) && run(handler, args), delay);
    timers.set(id, () => due <= grewAt + timerPatience);
    return id;
  };
  window.setInterval = (handler, delay, ...args) => {
    /** @type {[number, number, number]} When it last ran, latest first. */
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
  /** @param {unknown} promise */
  function track(promise) {
    requests++;
    const ended = () => {
      requests--;
      changedAt = now();
    };
    Promise.resolve(promise).then(ended, ended);
    return promise;
  }
  wrap(window, "fetch", (call) => track(call()));
  for (const name of /** @type {const} */ (["text", "json", "blob", "arrayBuffer"]))
    wrap(Response.prototype, name, (call) => track(call()));
  wrap(XMLHttpRequest.prototype, "send", function (send) {
    // Listening first, as a synchronous request ends within send.
    const ended = new Promise((resolve) => this.addEventListener("loadend", resolve));
    send();
    if (this.readyState !== XMLHttpRequest.DONE) track(ended);
  });

  for (const name of /** @type {const} */ (["insertRule", "deleteRule", "addRule", "removeRule"])) {
    wrap(CSSStyleSheet.prototype, name, function (call) {
      page.editedSheets.add(this);
      return call();
    });
  }
  // WebGL would otherwise have cleared its picture before it is read.
  wrap(HTMLCanvasElement.prototype, "getContext", (call, args) => {
    if (String(args[0]).includes("webgl")) args[1] = { ...Object(args[1]), preserveDrawingBuffer: true };
    return call();
  });

  /** @type {Set<Element>} Elements whose coming into view the page waits for. */
  const unseen = new Set();
  const sightings = new IntersectionObserver((entries) => {
    for (const entry of entries) if (entry.isIntersecting) unseen.delete(entry.target);
  });
  const sight = sightings.observe.bind(sightings);
  wrap(IntersectionObserver.prototype, "observe", (observe, args) => {
    observe();
    const target = /** @type {Element} */ (args[0]);
    unseen.add(target);
    sight(target);
  });
  let listensToScrolling = false;
  wrap(EventTarget.prototype, "addEventListener", (add, [type]) => {
    listensToScrolling ||= type === "scroll";
    return add();
  });

  async function loaded() {
    while (document.readyState !== "complete") {
      await new Promise((resolve) => document.addEventListener("readystatechange", resolve, { once: true }));
    }
    return true;
  }

  function isNearlyEmpty() {
    const shown = page.roots.size > 0 || document.querySelector("canvas, img, iframe, frame, svg, input");
    // biome-ignore lint/performance/useDomNodeTextContent: the text of scripts must not count
    return !shown && (document.body?.innerText.trim().length ?? 0) < 20;
  }

  /** @type {(since: number, quiet: number) => boolean} */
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

  /** @type {Watched["settle"]} */
  async function settle(quiet) {
    await frame();
    do {
      for (const since = now(); isBusy(since, quiet); ) await sleep(10);
    } while (await scroll());
    if (scrollY > 0) {
      scrollTo({ top: 0, behavior: "instant" });
      await frame();
    }
    await Promise.all([...document.querySelectorAll("iframe")].map((child) => drawnInPlace(child)?.settle(0)));
    return true;
  }

  /** @type {Watched["drawnInPlace"]} */
  function drawnInPlace({ contentDocument, contentWindow, src }) {
    const hasNoAddress = contentDocument && (!src || /^(about|blob):/.test(contentDocument.URL));
    return hasNoAddress ? contentWindow?.__channelbar : undefined;
  }
})();
