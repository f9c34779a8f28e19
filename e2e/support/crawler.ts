/** A page to put beside crawler.js. Its ask(method, path, body) gives the answer as text, parsed if it is JSON. */
export const crawlerPage = `<!doctype html><body><script>
  const crawler = new Worker("crawler.js");
  const waiting = [];
  crawler.onmessage = ({ data }) => waiting[data.id](data);
  async function ask(method, path, json) {
    const body = new TextEncoder().encode(JSON.stringify(json));
    const answer = await new Promise((resolve) => crawler.postMessage({ id: waiting.push(resolve) - 1, method, path, body }));
    const text = new TextDecoder().decode(answer.body);
    return answer.headers.join().includes("application/json") ? JSON.parse(text) : text;
  }
</script>`;
