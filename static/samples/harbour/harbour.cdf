<?xml version="1.0" encoding="UTF-8"?>
<CHANNEL HREF="index.html" LASTMOD="2026-12-28T06:00">
  <TITLE>Harbour &amp; Tides</TITLE>
  <ABSTRACT>Tides, weather and notices for small boats.</ABSTRACT>
  <LOGO HREF="images/bar.gif" STYLE="IMAGE"/>
  <LOGO HREF="images/wide.gif" STYLE="IMAGE-WIDE"/>
  <LOGO HREF="images/icon.gif" STYLE="ICON"/>

  <!-- Every 8 hours, from 2 to 6 hours into the period. -->
  <SCHEDULE STARTDATE="2026-01-01">
    <INTERVALTIME HOUR="8"/>
    <EARLIESTTIME HOUR="2"/>
    <LATESTTIME HOUR="6"/>
  </SCHEDULE>

  <ITEM HREF="tides.html" LASTMOD="2026-12-28T06:00">
    <TITLE>Tide table</TITLE>
    <ABSTRACT>High and low water for the week.</ABSTRACT>
    <LOGO HREF="images/icon.gif" STYLE="ICON"/>
  </ITEM>
  <ITEM HREF="weather.html" LASTMOD="2026-12-27T18:00">
    <TITLE>Inshore forecast</TITLE>
    <ABSTRACT>Wind, sea state and visibility.</ABSTRACT>
  </ITEM>

  <!-- LEVEL="1" also copies the pages that this one links to. -->
  <CHANNEL HREF="notices/index.html" LEVEL="1">
    <TITLE>Notices to mariners</TITLE>
    <ABSTRACT>Works, hazards and changes.</ABSTRACT>
    <ITEM HREF="notices/dredging.html" LASTMOD="2026-11-09T09:30">
      <TITLE>Dredging in the fairway</TITLE>
    </ITEM>
    <ITEM HREF="notices/buoy.html" LASTMOD="2026-10-21T14:00">
      <TITLE>North buoy unlit</TITLE>
    </ITEM>
  </CHANNEL>

  <ITEM HREF="moorings.html" LASTMOD="2026-04-01T08:00">
    <TITLE>Visitors' moorings</TITLE>
    <ABSTRACT>Where to tie up, and what it costs.</ABSTRACT>
  </ITEM>
</CHANNEL>
