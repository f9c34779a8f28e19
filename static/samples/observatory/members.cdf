<?xml version="1.0" encoding="UTF-8"?>
<CHANNEL HREF="index.html">
  <TITLE>Night Sky for members</TITLE>
  <ABSTRACT>The club's own pages.</ABSTRACT>
  <LOGO HREF="bar.gif" STYLE="IMAGE"/>
  <LOGO HREF="wide.gif" STYLE="IMAGE-WIDE"/>
  <LOGO HREF="icon.gif" STYLE="ICON"/>

  <!-- Each subscriber is asked for a name and password. -->
  <LOGIN/>

  <SCHEDULE>
    <INTERVALTIME DAY="1"/>
    <EARLIESTTIME HOUR="15"/>
    <LATESTTIME HOUR="18"/>
  </SCHEDULE>
  <ITEM HREF="letter.html">
    <TITLE>Tonight's letter</TITLE>
  </ITEM>
  <!-- Listed, but never stored. -->
  <ITEM HREF="clouds.html" PRECACHE="NO">
    <TITLE>Cloud cover, live</TITLE>
  </ITEM>
</CHANNEL>
