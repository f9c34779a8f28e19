<?xml version="1.0" encoding="UTF-8"?>
<CHANNEL HREF="index.html">
  <TITLE>Night Sky</TITLE>
  <ABSTRACT>The moon, on your screen while you are away.</ABSTRACT>
  <LOGO HREF="bar.gif" STYLE="IMAGE"/>
  <LOGO HREF="wide.gif" STYLE="IMAGE-WIDE"/>
  <LOGO HREF="icon.gif" STYLE="ICON"/>
  <SCHEDULE>
    <INTERVALTIME DAY="1"/>
    <EARLIESTTIME HOUR="15"/>
    <LATESTTIME HOUR="18"/>
  </SCHEDULE>
  <ITEM HREF="planets.html">
    <TITLE>Planets this week</TITLE>
  </ITEM>

  <!-- One for each channel, directly under the root. See the Contents tab. -->
  <ITEM HREF="moon.html">
    <TITLE>Tonight's moon</TITLE>
    <USAGE VALUE="ScreenSaver"/>
  </ITEM>
</CHANNEL>
