const toast = document.getElementById("toast") as HTMLElement;
let timer = 0;

/** Tells the user something. An error stays until it is clicked or replaced. */
export function notify(text: string, isError = false): void {
  toast.textContent = text;
  toast.classList.toggle("error", isError);
  clearTimeout(timer);
  if (text && !isError) timer = setTimeout(() => notify(""), 6000);
}

toast.addEventListener("click", () => notify(""));
