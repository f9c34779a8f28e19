<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="http://www.google.com/schemas/sitemap-image/1.1">
  <url><loc>https://harbour.test/</loc><changefreq>weekly</changefreq></url>
  <url><loc>https://harbour.test/boats/sea-kayaks.html</loc><lastmod>2024-01-02</lastmod>
    <image:image><image:loc>https://harbour.test/kayak.jpg</image:loc></image:image></url>
  <url><loc>https://harbour.test/boats/</loc><changefreq>hourly</changefreq></url>
  <url><loc>https://harbour.test/log/2024/01/caf%C3%A9/</loc><lastmod>2024-01-02T09:30+01:00</lastmod></url>
  <url><loc>https://harbour.test/find?a=1&amp;copy=2</loc></url>
</urlset>
