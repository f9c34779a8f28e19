<?xml version="1.0" encoding="UTF-8"?>
<CHANNEL HREF="index.html">
  <TITLE>Night Sky</TITLE>
  <ABSTRACT>What to look at tonight, if it is clear.</ABSTRACT>
  <LOGO HREF="bar.gif" STYLE="IMAGE"/>
  <LOGO HREF="wide.gif" STYLE="IMAGE-WIDE"/>
  <LOGO HREF="icon.gif" STYLE="ICON"/>
  <SCHEDULE>
    <INTERVALTIME DAY="1"/>
    <EARLIESTTIME HOUR="15"/>
    <LATESTTIME HOUR="18"/>
  </SCHEDULE>

  <!-- Views of items with LOG are sent here at each update. -->
  <LOGTARGET HREF="hits" METHOD="POST" SCOPE="ALL">
    <PURGETIME HOUR="72"/>
  </LOGTARGET>

  <ITEM HREF="clouds.html" LASTMOD="2026-12-30T17:00">
    <TITLE>Cloud cover</TITLE>
    <LOG VALUE="document:view"/>
    <SCHEDULE>
      <INTERVALTIME HOUR="1"/>
      <LATESTTIME MIN="15"/>
    </SCHEDULE>
  </ITEM>
  <ITEM HREF="planets.html" LASTMOD="2026-12-18T09:00">
    <TITLE>Planets this week</TITLE>
    <LOG VALUE="document:view"/>
    <!-- STARTDATE fixes the weekday. -->
    <SCHEDULE STARTDATE="2026-01-02" TIMEZONE="+0000">
      <INTERVALTIME DAY="7"/>
      <EARLIESTTIME HOUR="9"/>
      <LATESTTIME HOUR="17"/>
    </SCHEDULE>
  </ITEM>

  <!-- Mailed at each update, and not listed. -->
  <ITEM HREF="letter.html">
    <TITLE>Tonight's letter</TITLE>
    <USAGE VALUE="Email"/>
  </ITEM>
</CHANNEL>
