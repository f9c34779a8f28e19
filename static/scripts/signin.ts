// Trades the owner's token, from the link's fragment or from the form, for a session cookie.
const form = document.querySelector("form") as HTMLFormElement;
const notice = form.querySelector("[role=alert]") as HTMLElement;

async function refusalOf(token: string): Promise<string | undefined> {
  // The token is not sent at all where others could read it.
  if (!isSecureContext) {
    return "Signing in needs TLS: open this instance at an https address. For channelbar serve, that takes a proxy with HTTPS in front, and PUBLIC_URL.";
  }
  try {
    const answer = await fetch("api/session", { method: "POST", body: JSON.stringify({ token }) });
    if (answer.ok) return undefined;
    if (answer.headers.get("Content-Type") === "application/problem+json") return (await answer.json()).detail;
    return "This copy of the site is only static files, so there is nothing to sign in to.";
  } catch {
    return "The instance could not be reached.";
  }
}

async function signIn(token: string): Promise<void> {
  const refusal = await refusalOf(token);
  if (!refusal) {
    new BroadcastChannel("channelbar-session").postMessage("signed-in");
    return location.replace("guide.html");
  }
  notice.textContent = refusal;
  notice.hidden = false;
}

function signInFromLink(): void {
  // A "+" in a token that was pasted into the link is not a space.
  const token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (!token) return;
  history.replaceState(null, "", location.pathname);
  void signIn(token);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  void signIn(String(new FormData(form).get("token")));
});
addEventListener("hashchange", signInFromLink);
signInFromLink();

export {};
