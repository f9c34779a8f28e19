<?xml version="1.0" encoding="UTF-8"?>
<CHANNEL>
  <TITLE>Tonight's moon</TITLE>
  <SCHEDULE>
    <INTERVALTIME DAY="1"/>
    <EARLIESTTIME HOUR="15"/>
    <LATESTTIME HOUR="18"/>
  </SCHEDULE>
  <ITEM HREF="moon.gif">
    <TITLE>Tonight's moon</TITLE>
    <USAGE VALUE="DesktopComponent">
      <OPENAS VALUE="Image"/>
      <WIDTH VALUE="160"/>
      <HEIGHT VALUE="120"/>
      <CANRESIZE VALUE="No"/>
    </USAGE>
  </ITEM>
</CHANNEL>
