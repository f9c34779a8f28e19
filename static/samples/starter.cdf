<?xml version="1.0" encoding="UTF-8"?>
<!-- Put your own address in "Published at", above: relative URLs start there. -->
<CHANNEL HREF="harbour/index.html">
  <TITLE>My channel</TITLE>
  <ABSTRACT>One sentence, shown as a tooltip.</ABSTRACT>

  <!-- 80x32, 194x32 and 16x16. Drop your own files on this page to try them. -->
  <LOGO HREF="harbour/images/bar.gif" STYLE="IMAGE"/>
  <LOGO HREF="harbour/images/wide.gif" STYLE="IMAGE-WIDE"/>
  <LOGO HREF="harbour/images/icon.gif" STYLE="ICON"/>

  <SCHEDULE>
    <INTERVALTIME DAY="1"/>
    <EARLIESTTIME HOUR="2"/>
    <LATESTTIME HOUR="6"/>
  </SCHEDULE>

  <!-- One ITEM for each page. Type < on an empty line to see what else fits. -->
  <ITEM HREF="harbour/tides.html">
    <TITLE>My first page</TITLE>
  </ITEM>
</CHANNEL>
