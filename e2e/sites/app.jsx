// A client-rendered app with a router, which fetches its text.
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, NavLink, Route, Routes, useParams } from "react-router";

function useJson(url) {
  const [data, setData] = useState();
  useEffect(() => {
    fetch(url)
      .then((answer) => answer.json())
      .then(setData);
  }, [url]);
  return data;
}

function Chapter() {
  const chapter = useJson(`/api/${useParams().slug}.json`);
  if (!chapter) return <p>Loading…</p>;
  return (
    <article>
      <title>{chapter.title}</title>
      <h1>{chapter.title}</h1>
      <p>{chapter.sentence}</p>
    </article>
  );
}

function App() {
  const chapters = useJson("/api/index.json") ?? [];
  return (
    <BrowserRouter>
      <nav>
        {chapters.map(({ slug, title }) => (
          <NavLink key={slug} to={`/notices/${slug}`}>
            {title}
          </NavLink>
        ))}
      </nav>
      <main>
        <Routes>
          <Route path="/" element={<h1>The harbour's notices, drawn by scripts</h1>} />
          <Route path="/notices/:slug" element={<Chapter />} />
        </Routes>
      </main>
    </BrowserRouter>
  );
}

createRoot(document.getElementById("root")).render(<App />);
