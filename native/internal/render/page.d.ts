/** What watch.js and capture.js offer to each other, and to tab.go. */
interface Watched {
  /** Each host's shadow root, closed ones included. */
  roots: Map<Element, ShadowRoot>;
  editedSheets: WeakSet<CSSStyleSheet>;
  /** Once set, the page's timers do nothing. */
  stopped: boolean;
  loaded(): Promise<boolean>;
  /** Waits for so many milliseconds of quiet, with all of the page seen, and goes back to its top. */
  settle(quiet: number): Promise<boolean>;
  /** A frame with no address of its own cannot be crawled, so it is stored inside its page. */
  drawnInPlace(frame: HTMLIFrameElement): Watched | undefined;
  capture(options: CaptureOptions): string;
}

interface CaptureOptions {
  url: string;
  routeParameter: string;
  maxLength: number;
}

type Keeper<Kind> = (element: Kind, options: CaptureOptions) => void;

interface Window {
  __channelbar: Watched;
}
