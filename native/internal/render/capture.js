// Turns what a page's scripts drew into markup that needs none. It spoils the page in doing so.
(() => {
  const page = window.__channelbar;
  /** @type {(sheet: CSSStyleSheet) => string} */
  const cssOf = (sheet) => [...sheet.cssRules].map((rule) => rule.cssText).join("\n");

  /** @type {(css: string, media: string) => HTMLStyleElement} */
  function styleElement(css, media) {
    const style = document.createElement("style");
    style.textContent = css.replaceAll(/<\/(?=style)/gi, "<\\/");
    if (media) style.media = media;
    return style;
  }

  /** @type {(css: string, base: string) => string} The URLs in a linked sheet are relative to the sheet. */
  function withWholeURLs(css, base) {
    return css.replaceAll(/url\("([^"#][^"]*)"\)/g, (whole, ref) =>
      URL.canParse(ref, base) ? `url("${new URL(ref, base)}")` : whole,
    );
  }

  /**
   * A sheet that no script touched keeps its text, and with it what this browser does not understand.
   * @param {HTMLLinkElement | HTMLStyleElement} element
   */
  function keepSheet(element) {
    const { sheet } = element;
    if (!sheet) return;
    if (sheet.disabled) {
      element.remove();
    } else if (page.editedSheets.has(sheet) || sheet.href?.startsWith("blob:")) {
      element.replaceWith(
        styleElement(withWholeURLs(cssOf(sheet), sheet.href ?? document.baseURI), sheet.media.mediaText),
      );
    }
  }

  /** @param {HTMLCanvasElement} canvas */
  function keepCanvas(canvas) {
    const picture = document.createElement("img");
    const { width, height, display } = getComputedStyle(canvas);
    for (const { name, value } of canvas.attributes) picture.setAttribute(name, value);
    picture.src = canvas.toDataURL();
    picture.alt = canvas.getAttribute("aria-label") ?? canvas.textContent.trim();
    Object.assign(picture.style, { width, height, display });
    canvas.replaceWith(picture);
  }

  /** @param {HTMLImageElement} image */
  function keepImage(image) {
    if (!image.src.startsWith("blob:") || !image.naturalWidth) return;
    const canvas = Object.assign(document.createElement("canvas"), {
      width: image.naturalWidth,
      height: image.naturalHeight,
    });
    canvas.getContext("2d")?.drawImage(image, 0, 0);
    image.src = canvas.toDataURL();
  }

  /** @param {HTMLInputElement} input */
  function keepInput(input) {
    if (input.type === "checkbox" || input.type === "radio") input.toggleAttribute("checked", input.checked);
    else if (input.type !== "password" && input.value !== input.defaultValue) input.setAttribute("value", input.value);
  }

  /**
   * A route in the fragment becomes a parameter, since each page of a copy needs a URL of its own.
   * @type {(link: Element, options: CaptureOptions) => void}
   */
  function keepLink(link, { url, routeParameter }) {
    const written = link.getAttribute("href");
    if (written === null) return;
    const target = new URL(written, document.baseURI);
    const [, route, anchor] = /^#([!/][^#]*?)(?:(?:\?id=|#)([^&#]*))?$/.exec(target.hash) ?? [];
    if (!route || target.origin !== location.origin || document.getElementById(target.hash.slice(1))) {
      if (written.startsWith("#") && hasMoved(url)) link.setAttribute("href", url + written);
      return;
    }
    target.hash = anchor ?? "";
    if (!/^!?\/?$/.test(route)) {
      target.search += `${target.search ? "&" : ""}${routeParameter}=${encodeURIComponent(route).replaceAll("%2F", "/")}`;
    }
    link.setAttribute("href", target.href);
  }

  /** @type {(child: HTMLIFrameElement, options: CaptureOptions) => void} */
  function keepFrame(child, options) {
    const inside = page.drawnInPlace(child);
    if (!inside) return;
    child.setAttribute("srcdoc", inside.capture(options));
    child.removeAttribute("src");
  }

  /** @type {{ [Name in keyof HTMLElementTagNameMap]?: Keeper<HTMLElementTagNameMap[Name]> }} */
  const keepers = {
    a: keepLink,
    area: keepLink,
    canvas: keepCanvas,
    iframe: keepFrame,
    img: keepImage,
    input: keepInput,
    link: (link) => (/preload|prefetch/i.test(link.rel) ? link.remove() : keepSheet(link)),
    meta: (meta) => (meta.hasAttribute("charset") || /^content-type$/i.test(meta.httpEquiv)) && meta.remove(),
    noscript: (noscript) => noscript.remove(),
    option: (option) => option.toggleAttribute("selected", option.selected),
    script: (script) => script.type !== "application/ld+json" && script.remove(),
    style: keepSheet,
    textarea: (area) => area.replaceChildren(area.value),
  };

  /**
   * Readies a document or a shadow root, and adds the roots within it to the list.
   * @type {(root: Document | ShadowRoot, roots: ShadowRoot[], options: CaptureOptions) => void}
   */
  function keep(root, roots, options) {
    for (const element of root.querySelectorAll("*")) {
      const inner = page.roots.get(element) ?? element.shadowRoot;
      if (inner) keep(inner, roots, options);
      try {
        /** @type {Record<string, Keeper<Element>>} */ (keepers)[element.localName]?.(element, options);
      } catch {
        // What another origin's data has touched may not be read, and stays as it is.
      }
    }
    const adopted = root.adoptedStyleSheets.filter((sheet) => !sheet.disabled);
    const end = root === document ? (document.body ?? document.documentElement) : root;
    end.append(...adopted.map((sheet) => styleElement(cssOf(sheet), sheet.media.mediaText)));
    if (root instanceof ShadowRoot) roots.push(root);
  }

  /** @type {(url: string) => boolean} A router may have changed the address that relative URLs go by. */
  const hasMoved = (url) =>
    window === top && !document.querySelector("base[href]") && new URL(url).pathname !== location.pathname;

  page.capture = (options) => {
    page.stopped = true;
    /** @type {ShadowRoot[]} */
    const shadowRoots = [];
    keep(document, shadowRoots, options);
    if (hasMoved(options.url))
      document.head?.prepend(Object.assign(document.createElement("base"), { href: location.pathname }));
    const charset = document.createElement("meta");
    charset.setAttribute("charset", "utf-8");
    document.head?.prepend(charset);
    const html = document.documentElement;
    const doctype = document.doctype ? `${new XMLSerializer().serializeToString(document.doctype)}\n` : "";
    const start = /** @type {Element} */ (html.cloneNode()).outerHTML.replace(/<\/html>$/, "");
    const markup = `${doctype}${start}${html.getHTML({ shadowRoots })}</html>`;
    if (markup.length > options.maxLength) throw new Error("the page is too large");
    return markup;
  };
})();
